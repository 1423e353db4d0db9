//! Plans a promotion: it carries fields of an object in one context to its counterpart in another.

use kubetend_client::Session;
use kubetend_common::{Error, ErrorCode, Result, text::count};
use kubetend_kinds::{copy_manifest, normalize, promotion::differences, untyped::text};
use serde::Deserialize;

use crate::{
    changes::{
        ObjectRef,
        address::Address,
        plan::Plan,
        planner::{LiveObject, Planner},
        secret,
        step::{Operation, PlannedStep},
    },
    policy::Policy,
};

/// Which differences to carry over, and from where.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Promotion {
    /// The object that is changed or created.
    #[serde(flatten)]
    pub object: ObjectRef,
    /// The id of the source's context.
    pub from_context: String,
    /// The object whose values are carried over. It is only read.
    pub from: ObjectRef,
    /// Paths from a comparison's `fields`. Without this, the object must not exist, and is created as a copy.
    pub fields: Option<Vec<String>>,
}

impl Promotion {
    /// Creates a promotion of the whole object.
    pub fn new(object: ObjectRef, from_context: &str, from: ObjectRef) -> Self {
        Self { object, from_context: from_context.into(), from, fields: None }
    }
}

/// Reads the source through a session of its own context.
pub async fn read_source(
    session: &Session,
    promotion: &Promotion,
    default_namespace: &str,
    policy: &Policy,
) -> Result<LiveObject> {
    let address = Address::of(session, &promotion.from, default_namespace).await?;
    policy.check_change_scope(&promotion.from_context, address.namespace.as_deref())?;
    if secret::is_secret(&address) {
        policy.check_reveal()?;
    }
    let object = address.require(address.find(session).await?, promotion.from.uid.as_deref())?;
    Ok(LiveObject { address, object })
}

/// `origin` is the name of the source's context, for the summary.
pub async fn plan(planner: &Planner, promotion: Promotion, source: LiveObject, origin: &str) -> Result<Plan> {
    let mut address = planner.locate(&promotion.object).await?;
    let resource = address.kind.resource.clone();
    if resource != source.address.kind.resource {
        return Err(Error::invalid(format!("{} is of another kind than {}", source.address.title(), address.title())));
    }
    let title = address.title();
    let Some(paths) = promotion.fields else {
        address.kind.version.clone_from(&source.address.kind.version);
        if planner.client.find(&address).await?.is_some() {
            return Err(Error::conflict(format!("{title} exists, so choose the fields to promote")));
        }
        let manifest = copy_manifest(&resource, &source.object, address.namespace.as_deref(), &address.name);
        let mut plan = Plan::new(format!("create {title} as it is in {origin}"), Vec::new());
        plan.add(planner.preview(PlannedStep::new(address, None, Operation::Create(manifest)), None).await?);
        return Ok(plan);
    };

    let live = planner.read(address, &promotion.object).await?;
    let [source_version, version] = [&source, &live].map(|it| text(&it.object["apiVersion"]));
    if source_version != version {
        return Err(Error::invalid(format!(
            "{origin} serves {title} as {source_version}, and this cluster as {version}"
        )));
    }
    let [from, to] = [&source, &live].map(|it| normalize(&resource, &it.object));
    let mut chosen = differences(&from, &to);
    chosen.retain(|difference| paths.contains(&difference.path()));
    if let Some(path) = paths.iter().find(|path| !chosen.iter().any(|difference| difference.path() == **path)) {
        return Err(Error::new(ErrorCode::NotFound, format!("the two objects do not differ in {path}")));
    }
    let plan = Plan::new(format!("promote {} of {title} from {origin}", count(chosen.len(), "field")), Vec::new());
    planner.patch(plan, live, |object| chosen.iter().for_each(|difference| difference.carry_to(object))).await
}
