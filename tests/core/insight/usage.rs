use super::*;

/// The name and the added cells of each row, once they are `expected`. Returns the note.
#[track_caller]
fn shows(app: &App, resource: &str, sort: &str, expected: &[String]) -> Option<String> {
    let query = serde_json::from_value(
        json!({ "usage": true, "sort": { "column": format!("@usage:{sort}"), "descending": true } }),
    )
    .unwrap();
    let view = app.open_view(resource, vec![ViewSource::new("lab", None)], query, "test").unwrap();
    let mut last = None;
    eventually(|| {
        let next = app.run(async { tokio::time::timeout(std::time::Duration::from_secs(2), view.next()).await });
        let has_rested = next.is_err();
        last = next.ok().or(last.take());
        let frame = last.as_ref().ok_or("no frame")?;
        let added = |row: &Row| {
            let cells = frame.columns.iter().zip(&row.cells).filter(|(column, _)| column.id.starts_with("@usage:"));
            cells.fold(row.id.name.clone(), |line, (_, cell)| format!("{line} {}", text(&json!(cell))))
        };
        let rows: Vec<_> = frame.rows.iter().map(added).collect();
        if rows == expected && has_rested {
            Ok(frame.sources[0].usage_note.clone())
        } else {
            Err(format!("{rows:?} are not {expected:?}"))
        }
    })
}

#[test]
fn the_columns_agree_with_kubectl_top_and_without_metrics_say_why_there_is_no_more() {
    let cluster = Cluster::start();
    let (api, (home, app)) = (&cluster.api, open(&cluster));
    let _kubelet = Kubelet::start(api);
    app_with(api, "web", [Health::Running; 2], limited);
    api.create(pod("shop", "done", 0, Health::Completed));
    let note = shows(
        &app,
        "nodes",
        "CPU requested",
        &["worker-1 2% 0%", "worker-2 2% 0%", "worker-3 0% 0%"].map(String::from),
    );
    assert_eq!(note.unwrap(), "Usage is unknown, because the cluster has no metrics API");

    let _metrics =
        Metrics::start(api, |object| match (text(&object["spec"]["nodeName"]), text(&object["metadata"]["name"])) {
            _ if object["status"]["phase"] == "Succeeded" => None,
            ("worker-1", _) => Some(["9000001n".into(), "65600Ki".into()]),
            ("worker-2", _) => Some(["150m".into(), "200Mi".into()]),
            (_, name) => Some([name[7..].into(), format!("{}Gi", &name[7..])]),
        });
    app.run(app.list_kinds("lab", true)).unwrap();
    let top = |line: &str| -> Vec<Vec<String>> {
        home.kubectl(line).lines().map(|it| it.split_whitespace().map(str::to_owned).collect()).collect()
    };
    let pods = top("top pods --namespace=shop --no-headers --sort-by=cpu");
    let shares = [["150%", "156%", "78%"], ["9%", "50%", "25%"]];
    let rows = pods
        .iter()
        .zip(shares)
        .map(|(it, [cpu, request, limit])| format!("{} {} {cpu}  {} {request} {limit}", it[0], it[1], it[2]));
    assert_eq!(
        shows(&app, "pods", "CPU", &rows.chain([format!("{}      ", pod_name("done", 0))]).collect::<Vec<_>>()),
        None
    );
    let nodes = top("top nodes --no-headers --sort-by=memory");
    let rows = nodes
        .iter()
        .zip(["0%", "2%", "2%"])
        .map(|(it, requested)| format!("{} {} {} {requested} {} {} 0%", it[0], it[1], it[2], it[3], it[4]));
    shows(&app, "nodes", "Memory", &rows.collect::<Vec<_>>());

    let insight = app.ask(about("summary", "pods", "shop", &pod_name("web", 1)));
    let gauge = app.answers(&insight, |it| items(&it["gauges"][1]["samples"]).len(), 2)["answer"]["gauges"][1].take();
    assert_eq!(gauge["text"], "200Mi in use · 128Mi requested · 256Mi limit");
}

#[test]
fn one_view_keeps_the_added_cells_through_a_filter_and_loses_them_with_their_columns() {
    let cluster = Cluster::start();
    let (_home, app) = open(&cluster);
    app_with(&cluster.api, "web", [Health::Running; 2], limited);
    let _metrics = Metrics::start(&cluster.api, |_| Some(["150m".into(), "200Mi".into()]));
    app.run(app.list_kinds("lab", true)).unwrap();
    let view = app.open_view("pods", vec![ViewSource::new("lab", None)], ViewQuery::default(), "test").unwrap();
    let steps =
        [(true, "", 2), (true, &*pod_name("web", 1), 1), (false, "", 2), (false, "200Mi", 0), (true, "200Mi", 2)];
    for (serial, (usage, filter, rows)) in steps.into_iter().enumerate() {
        view.set_query(serde_json::from_value(json!({ "serial": serial, "usage": usage, "filter": filter })).unwrap());
        let is_right = |row: &Row| row.cells.contains(&Cell::Text("200Mi".into())) == usage;
        let frame = std::iter::repeat_with(|| app.run(view.next()))
            .find(|it| it.serial == serial as u64 && it.total == rows && it.rows.iter().all(is_right))
            .unwrap();
        assert_eq!(frame.columns.iter().any(|column| column.id.starts_with("@usage:")), usage, "step {serial}");
    }
}
