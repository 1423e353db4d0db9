//! Home folders as earlier builds wrote them. The data files are never edited to make a test pass.

use std::{fs, path::Path};

use kubetend_testkit::Home;

/// The settings of commit d906caf, which stored aliases and locks by context id, and had the window's preferences.
pub const SETTINGS_OF_D906CAF: &str = include_str!("settings-d906caf.json");

/// Copies the home folder of release 0.1.0 from `folder`.
///
/// `{{HOME}}` stands for its path. No kubeconfig holds that, so each backup's `afterSha256` stays true.
pub fn copy_home(folder: &str) -> Home {
    let home = Home::default();
    let root = home.path("");
    copy(Path::new(folder), &root, root.to_str().unwrap());
    home
}

fn copy(from: &Path, to: &Path, root: &str) {
    if from.is_file() {
        let text = fs::read_to_string(from).unwrap();
        return fs::write(to, text.replace("{{HOME}}/", root)).unwrap();
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let name = entry.unwrap().file_name();
        copy(&from.join(&name), &to.join(&name), root);
    }
}
