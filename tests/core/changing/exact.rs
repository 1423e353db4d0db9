//! What we show is the object, as kubectl reads it.

use super::*;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "0o14", "014", "0x1F", "0b1", "1_000", "1e3", "1.", ".5", "-.inf", ".NaN", "+1", "-0", "12:30:45", "2001-12-14", "2001-12-14T21:59:43Z",
    "9007199254740993", "y", "No", "on", "~", "null", "<<", "=", "---", "...", "- ", "? ", ": ", ":", " #", "#", "&a", "*a", "!t", "|", ">",
    "%", "@", "`", "'", "\"", "\\", "[", "]", "{", "}", ",", " ", "  ", "\t", "\n", "\n\n", "\r", "\r\n", "\0", "\u{1b}", "\u{7f}", "\u{85}",
    "\u{a0}", "\u{2028}", "\u{202e}", "\u{feff}", "\u{fffd}", "é", "日本", "😀", "x", "word", "--flag", "$(a)", "/",
];

fn text(random: &mut fastrand::Rng) -> String {
    let length = *random.choice(&[0, 1, 1, 1, 2, 2, 3, 5, 8]).unwrap();
    (0..length).map(|_| *random.choice(PIECES).unwrap()).collect()
}

fn value(random: &mut fastrand::Rng, depth: usize) -> Json {
    match random.u8(..if depth == 0 { 9 } else { 13 }) {
        0 => json!(random.i64(..) >> random.u8(..64)),
        1 => json!(random.choice([0.1, -2.5e-9, 1e21, 1.7976931348623157e308, 5e-324, 0.30000000000000004])),
        2 => json!(random.choice([Some(true), Some(false), None])),
        3..9 => text(random).into(),
        9 | 10 => (0..random.usize(..4)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.usize(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
    }
}

#[test]
fn kubectl_reads_back_unchanged_whatever_we_show_and_so_do_we() {
    let setup = Setup::new();
    let mut random = fastrand::Rng::with_seed(12);
    create_backups(&setup.cluster.api, &[]);
    let known = json!({ "big": 9007199254740993_i64, "octal": "0o14", "tab": "\tx\ny", "k".repeat(1100): "long" });
    let specs = [known]
        .into_iter()
        .chain((0..30).map(|_| (0..60).map(|_| (text(&mut random), value(&mut random, 3))).collect()));
    let create = |(number, spec): (usize, Json)| {
        let metadata = json!({ "name": format!("b{number}"), "namespace": "shop" });
        let mut object = setup
            .cluster
            .api
            .create(json!({ "apiVersion": "demo.invalid/v1", "kind": "Backup", "metadata": metadata, "spec": spec }));
        object["metadata"].as_object_mut().unwrap().remove("managedFields");
        object
    };
    let objects: Vec<_> = specs.enumerate().map(create).collect();
    assert_eq!(objects[0]["spec"]["big"], 9007199254740993_i64);

    let watcher = setup.app.live("lab", "backups");
    let shown = |number| setup.app.show_cached(&watcher, &format!("shop/b{number}")).unwrap().unwrap();
    let texts: Vec<_> = (0..objects.len()).map(|number| shown(number).text).collect();
    let read_back = setup
        .shell("kubectl create --dry-run=client --validate=false --output=json --filename=-", &texts.join("---\n"));
    let read_back: Vec<Json> =
        serde_json::Deserializer::from_str(&read_back).into_iter().map(|it| it.unwrap()).collect();
    assert_eq!(read_back.len(), objects.len());
    for (number, (text, (object, theirs))) in texts.iter().zip(objects.iter().zip(read_back)).enumerate() {
        for (key, value) in object["spec"].as_object().unwrap() {
            assert_eq!(theirs["spec"].get(key), Some(value), "{key:?} of b{number}");
        }
        assert_eq!((&theirs, &setup.read("backups", &format!("b{number}"), false)), (object, text));
        // With no spec in the original, all that we read of the text is sent.
        let original = &text[..text.find("\nspec:").unwrap()];
        let change = on("edit", "backups", &format!("b{number}"), json!({ "original": original, "text": text }));
        assert_eq!(setup.preview(change).unwrap().objects[0].effect, Effect::Unchanged, "b{number}");
    }
}

#[test]
fn a_plain_scalar_means_to_us_what_it_means_to_kubectl() {
    let setup = Setup::new();
    create_backups(&setup.cluster.api, &[]);
    let scalars = "0o14 014 09 0x1F -0b11 1_000 1e3 1.50 2.0 .5 +1 12:30 2001-12-14 9007199254740993 y No OFF ~ 1.2.3 0x 1e !!str~1 é";
    let fields: String =
        scalars.split(' ').enumerate().map(|(at, it)| format!("  f{at}: {}\n", it.replace("r~", "r "))).collect();
    let text = |name| {
        format!(
            "apiVersion: demo.invalid/v1\nkind: Backup\nmetadata: {{name: {name}}}\nbase: &b {{a: 1, b: 1}}\nspec:\n  <<: *b\n  b: 2\n  on: key\n{fields}"
        )
    };
    setup.make(apply(text("ours")));
    setup.shell("kubectl apply --server-side --namespace=shop --filename=-", &text("theirs"));
    let spec = |name| setup.get(&format!("/apis/demo.invalid/v1/namespaces/shop/backups/{name}"))["spec"].take();
    assert_eq!(spec("ours"), spec("theirs"));
}
