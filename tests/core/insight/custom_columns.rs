use super::*;

fn query(columns: &[&str], rest: Json) -> ViewQuery {
    let mut query: ViewQuery = serde_json::from_value(rest).unwrap();
    query.custom_columns = columns.iter().map(|column| column.to_string()).collect();
    query
}

/// Waits until the custom cells of the rows are `expected`, with a space between two cells.
#[track_caller]
fn shows(app: &App, view: &View, expected: &[&str]) -> Frame {
    let mut last = None;
    eventually(|| {
        let next = app.run(async { tokio::time::timeout(std::time::Duration::from_secs(1), view.next()).await });
        last = next.ok().or(last.take());
        let frame = last.as_ref().ok_or("no frame")?;
        let line = |row: &Row| {
            let cells = frame.columns.iter().zip(&row.cells).filter(|(column, _)| column.id.starts_with("@custom:"));
            cells.map(|(_, cell)| text(&json!(cell)).to_owned()).collect::<Vec<_>>().join(" ")
        };
        let lines: Vec<_> = frame.rows.iter().map(line).collect();
        if lines == expected { Ok(frame.clone()) } else { Err(format!("{lines:#?} are not {expected:#?}")) }
    })
}

#[test]
fn custom_columns_equal_kubectls_and_cost_whole_objects_only_while_they_are_on() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    for (number, health, priority) in [(0, Health::Running, "9"), (1, Health::Crashing, "10")] {
        let mut pod = pod("shop", "web", number, health);
        pod["metadata"]["labels"]["app.kubernetes.io/rank"] = priority.into();
        pod["spec"]["containers"].as_array_mut().unwrap().push(json!({ "name": "proxy", "image": "proxy:1" }));
        cluster.api.create(pod);
    }
    let columns = [
        "A:.spec.nodeName",
        "B:spec.containers[*].image",
        "C:{.spec.containers[-1].name}",
        r"D:.metadata.labels.app\.kubernetes\.io/rank",
        "E:.metadata.labels.pod-template-hash",
        r#"F:.status.conditions[?(@.type=="Ready")].status"#,
        "G:.spec.containers[0:1].name",
        "H:.spec..image",
        "I:.spec.absent",
        "J:.status.containerStatuses[?(@.restartCount>0)].restartCount",
        r"K:.metadata.labels['app\.kubernetes\.io/rank']",
    ];
    let printed =
        home.kubectl(&format!("get pods --namespace=shop --no-headers --output=custom-columns={}", columns.join(",")));
    let lines: Vec<_> = printed.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let sources = vec![ViewSource::new("lab", Some("shop"))];
    let view = app.open_view("pods", sources, query(&columns, json!({})), "test").unwrap();
    shows(&app, &view, &[&lines[0], &lines[1]]);
    assert_eq!(cluster.watches("pods"), 2);

    let rank = &columns[3..4];
    let sort = json!({ "column": format!("@custom:{}", rank[0]), "descending": true });
    view.set_query(query(rank, json!({ "sort": sort, "usage": true })));
    shows(&app, &view, &["10", "9"]);
    view.set_query(query(rank, json!({ "filter": "d:11" })));
    shows(&app, &view, &[]);
    let path = format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 0));
    cluster.api.patch(&path, json!({ "metadata": { "labels": { "app.kubernetes.io/rank": "11" } } }));
    shows(&app, &view, &["11"]);

    view.set_query(query(&["A:.spec["], json!({})));
    assert!(shows(&app, &view, &["", ""]).query_error.unwrap().message.contains("not valid JSONPath"));
    let subscribers = || app.list_watchers().into_iter().flat_map(|it| it.subscriber_names).collect::<Vec<_>>();
    wait_equal(subscribers, ["test"]);
}

#[test]
fn no_custom_column_shows_a_secrets_value() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    let manifest = in_shop("v1", "Secret", "db", json!({ "stringData": { "password": "MARKER" } }));
    home.write("secret.json", manifest.to_string());
    home.kubectl("apply -f secret.json");
    let columns = ["A:.type", "B:.data", "C:.metadata.annotations", "D:..*"];
    let view = app
        .open_view("secrets", vec![ViewSource::new("lab", Some("shop"))], query(&columns, json!({})), "test")
        .unwrap();
    app.row_is(&view, "db", |row| {
        let cells = json!(row.cells).to_string();
        MarkedCredentials::assert_kept(&cells);
        cells.contains("password")
    });
}
