//! A small web shop. In production, a rollout of `checkout` has lowered its memory limit, and its new pods die.
//! So do those of the Helm release in `catalog`.

use kubetend_testkit::{
    Api, Json, Metrics,
    gitops::{GitOps, application, git_repository, kustomization},
    json,
    workloads::{self, Health},
};

use crate::{catalog, controllers, pods::Pods};

/// Namespace, name, and what is wrong with one pod for as long as its Deployment is left as it is.
pub const APPS: [(&str, &str, Health); 8] = [
    ("shop", "storefront", Health::Running),
    ("shop", "cart", Health::Running),
    ("shop", "checkout", Health::Running),
    ("shop", "catalog", Health::Running),
    ("payments", "gateway", Health::Running),
    ("payments", "ledger", Health::Running),
    ("payments", "fraud-check", Health::NoImage),
    ("monitoring", "metrics", Health::Running),
];
/// No pod lives with this limit.
pub const TOO_LITTLE: &str = "128Mi";

const TAG: &str = "1.42.0";
/// How often Argo CD and Flux revert a change.
const STEPS_BETWEEN_RECONCILIATIONS: usize = 20;

pub struct Shop {
    api: Api,
    pods: Pods,
    gitops: Option<GitOps>,
    steps: usize,
    _metrics: Metrics,
}

impl Shop {
    pub fn open(api: &Api, is_production: bool) -> Self {
        let replicas = if is_production { 3 } else { 1 };
        api.create(workloads::namespace("payments"));
        api.create(workloads::namespace("monitoring"));
        for (namespace, app, _) in APPS {
            deploy(api, namespace, app, replicas);
        }
        api.create(workloads::ingress("shop", "shop", &["storefront", "checkout"]));
        api.create(workloads::cron_job("monitoring", "cleanup"));
        api.create(workloads::budget("shop", "cart", 1));
        catalog::apply(api, replicas, 2);
        catalog::store_history(api, replicas, if is_production { 3 } else { 2 });
        let backups = [
            ("orders-nightly", "Completed", "12Gi"),
            ("catalog-nightly", "Completed", "840Mi"),
            ("carts-hourly", "Failed", "0"),
        ];
        workloads::create_backups(api, &backups);
        let mut shop = Self {
            api: api.clone(),
            pods: Pods::new(api, replicas * 1000),
            gitops: is_production.then(|| adopt_by_gitops(api, replicas)),
            steps: 0,
            _metrics: Metrics::start(api, usage),
        };
        (0..3).for_each(|_| shop.step());
        if is_production {
            release_badly(api);
            catalog::apply(api, replicas, 3);
            (0..4).for_each(|_| shop.step());
        }
        shop.pods.is_open = true;
        shop
    }

    /// Simulates half a second. The demo may be ending, so a failed request is no error.
    pub fn step(&mut self) {
        let _ = controllers::reconcile(&self.api, &mut self.pods);
        self.steps += 1;
        if let Some(gitops) = &self.gitops {
            let _ = gitops.step(self.steps.is_multiple_of(STEPS_BETWEEN_RECONCILIATIONS));
        }
    }
}

fn usage(object: &Json) -> Option<[String; 2]> {
    let (cpu, memory) = match object["status"]["containerStatuses"][0]["ready"].as_bool() {
        Some(true) => (fastrand::u32(20..90), fastrand::u32(190..230)),
        None if object["status"]["allocatable"].is_object() => (fastrand::u32(500..800), fastrand::u32(2900..3100)),
        _ => return None,
    };
    Some([format!("{cpu}m"), format!("{memory}Mi")])
}

fn release_badly(api: &Api) {
    let container = json!({ "name": "app", "image": "images.invalid/checkout:1.43.0", "resources": { "requests": { "memory": TOO_LITTLE }, "limits": { "memory": TOO_LITTLE } } });
    let patch = json!({
        "metadata": { "annotations": { controllers::CAUSE: "Release 1.43.0, and trim the memory limit" } },
        "spec": { "template": { "spec": { "containers": [container] } } },
    });
    let path = "/apis/apps/v1/namespaces/shop/deployments/checkout?fieldManager=release-pipeline";
    api.send("PATCH", path, "application/strategic-merge-patch+json", Some(&patch)).unwrap();
}

/// Flux deploys `fraud-check`, whose image is broken in Git too, and Argo CD deploys `storefront`.
fn adopt_by_gitops(api: &Api, replicas: usize) -> GitOps {
    let mut gitops = GitOps::install(api);
    let manifests = |namespace, app| [deployment(namespace, app, replicas, TAG), workloads::service(namespace, app)];
    let mut payments = kustomization("payments", "apps/payments");
    // So its parent resumes it, unless that is paused too.
    payments["spec"]["suspend"] = false.into();
    let root = kustomization("flux-system", "clusters/prod-eu");
    gitops.commit("apps/payments", manifests("payments", "fraud-check"));
    gitops.commit("apps/storefront", manifests("shop", "storefront"));
    gitops.commit("clusters/prod-eu", [root.clone(), payments]);
    let mut storefront = application("storefront", "apps/storefront");
    storefront["operation"] = json!({ "sync": {} });
    for object in [git_repository(), root, storefront] {
        api.create(object);
    }
    gitops.settle();
    gitops
}

pub fn config_map(namespace: &str, app: &str, replicas: usize) -> Json {
    let data =
        json!({ "LOG_LEVEL": if replicas > 1 { "info" } else { "debug" }, "app.toml": "[server]\nport = 8080\n" });
    workloads::config_map(namespace, app, data)
}

pub fn deployment(namespace: &str, app: &str, replicas: usize, tag: &str) -> Json {
    let mut deployment = workloads::deployment(namespace, app, replicas);
    deployment["metadata"]["annotations"] = json!({ controllers::CAUSE: format!("Release {tag}") });
    let container = &mut deployment["spec"]["template"]["spec"]["containers"][0];
    container["image"] = format!("images.invalid/{app}:{tag}").into();
    container["resources"] =
        json!({ "requests": { "cpu": "100m", "memory": "256Mi" }, "limits": { "memory": "512Mi" } });
    container["envFrom"] = json!([{ "configMapRef": { "name": app } }, { "secretRef": { "name": app } }]);
    container["readinessProbe"] = json!({ "httpGet": { "path": "/healthz", "port": 8080 } });
    deployment
}

fn deploy(api: &Api, namespace: &str, app: &str, replicas: usize) {
    api.create(workloads::service(namespace, app));
    api.create(config_map(namespace, app, replicas));
    api.create(workloads::secret(namespace, app, json!({ "database-password": "demo-only" })));
    let mut deployment = deployment(namespace, app, replicas, TAG);
    if app == catalog::NAME {
        catalog::add_ownership(&mut deployment);
    }
    let deployment = api.create(deployment);
    let mut earlier = deployment.clone();
    earlier["spec"]["template"]["spec"]["containers"][0]["image"] = format!("images.invalid/{app}:1.41.3").into();
    earlier["metadata"]["annotations"][controllers::CAUSE] = "Release 1.41.3".into();
    api.create(controllers::replica_set(&earlier, "5b8f7c64d9", 1));
    api.create(controllers::replica_set(&deployment, workloads::TEMPLATE_HASH, 2));
}
