use super::*;

/// Managers of a ConfigMap's keys: `("helm", "Apply", "a b")`.
fn managers(entries: &[(&str, &str, &str)]) -> Json {
    let entry = |(manager, operation, keys): &(&str, &str, &str)| {
        let data: Json = keys.split(' ').map(|key| (format!("f:{key}"), json!({}))).collect();
        json!({ "manager": manager, "operation": operation, "fieldsV1": { "f:data": data } })
    };
    entries.iter().map(entry).collect()
}

fn owned_by(entries: &[(&str, &str, &str)]) -> Json {
    json!({ "metadata": { "managedFields": managers(entries) } })
}

#[test]
fn a_field_set_is_written_as_it_was_read() {
    let tree = json!({ "f:spec": {
        "f:ports": { ".": {}, "k:{\"port\":80}": { ".": {}, "f:port": {} } },
        "f:replicas": {},
    } });
    assert_eq!(FieldSet::parse(&tree).to_json(), tree);
}

#[test]
fn patched_fields_go_back_to_their_owners_and_new_ones_to_nobody() {
    let earlier = managers(&[("helm", "Apply", "a b"), ("operator", "Update", "c")]);
    let patched = owned_by(&[("helm", "Apply", "b"), (MANAGER, "Update", "a c new")]);
    assert_eq!(with_managers_restored(&patched, &earlier), Some(earlier.clone()));
    assert_eq!(
        with_managers_restored(&owned_by(&[("helm", "Apply", "b"), ("someone", "Update", "a")]), &earlier),
        None
    );
    assert_eq!(with_managers_restored(&owned_by(&[(MANAGER, "Update", "a")]), &Json::Null), None);
}

#[test]
fn an_apply_keeps_only_the_fields_that_no_other_applier_had() {
    let earlier = managers(&[("helm", "Apply", "forced shared"), ("kubectl-edit", "Update", "edited")]);
    let applied = owned_by(&[("helm", "Apply", "shared"), (MANAGER, "Apply", "edited forced new shared")]);
    let expected = managers(&[("helm", "Apply", "forced shared"), (MANAGER, "Apply", "edited new")]);
    assert_eq!(with_managers_restored(&applied, &earlier), Some(expected));
}

#[test]
fn a_migration_prunes_what_only_the_client_side_manager_owns() {
    let client_side = ("kubectl-client-side-apply", "Update", "dropped kept shared");
    let operator = ("operator", "Update", "shared");
    assert!(Migration::of(&owned_by(&[operator])).is_none());
    let migration = Migration::of(&owned_by(&[client_side, operator])).unwrap();
    assert_eq!(migration.managed_fields, managers(&[operator, (MANAGER, "Apply", "dropped kept shared")]));

    let mut applied = owned_by(&[client_side, operator, (MANAGER, "Apply", "kept")]);
    applied["data"] = json!({ "dropped": 1, "kept": 1, "shared": 1, "unowned": 1 });
    assert_eq!(migration.pruned(&applied)["data"], json!({ "kept": 1, "shared": 1, "unowned": 1 }));
    assert!(!migration.takes_from_others(&applied));
    assert!(migration.takes_from_others(&owned_by(&[client_side, (MANAGER, "Apply", "shared")])));
}
