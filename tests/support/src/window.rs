//! A real window under Xvfb, driven through WebKitWebDriver.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    time::SystemTime,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use crate::{
    Api, Home, Process, XDisplay, children, eventually, is_running, process::free_port, signal, wait_for, wait_until,
};

pub mod keys {
    pub const BACKSPACE: &str = "\u{E003}";
    pub const TAB: &str = "\u{E004}";
    pub const ENTER: &str = "\u{E007}";
    pub const SHIFT: &str = "\u{E008}";
    pub const CONTROL: &str = "\u{E009}";
    pub const ALT: &str = "\u{E00A}";
    pub const ESCAPE: &str = "\u{E00C}";
    pub const END: &str = "\u{E010}";
    pub const LEFT: &str = "\u{E012}";
    pub const UP: &str = "\u{E013}";
    pub const RIGHT: &str = "\u{E014}";
    pub const DOWN: &str = "\u{E015}";
    pub const F5: &str = "\u{E035}";
    pub const F6: &str = "\u{E036}";
    pub const F10: &str = "\u{E03A}";
}

/// `every(css)` finds what is in the page and in its elements' shadow roots, into which a descendant combinator leads.
/// `all(css)` is the part of that which is rendered. `words`, `within` and `active` look into those roots too.
const PRELUDE: &str = r"
    const hosts = (parent) => [...parent.querySelectorAll('kubetend-panel, kubetend-table, kubetend-log, kubetend-terminal, kubetend-context-picker')].filter((it) => it.shadowRoot);
    const tails = (host, css) => css.split(/,(?![^[(]*[\])])/).flatMap((one) => [one, ...[...one.matchAll(/(?<=[^ >+~]) (?![>+~])(?![^[(]*[\])])/g)]
        .filter(({ index }) => host.closest(one.slice(0, index))).map(({ index }) => one.slice(index))]);
    const every = (css) => [...document.querySelectorAll(css), ...hosts(document).flatMap((host) => [...host.shadowRoot.querySelectorAll(tails(host, css).join())])];
    const all = (css) => every(css).filter((it) => it.getClientRects().length);
    const words = (it) => [it, ...hosts(it).flatMap((host) => [...host.shadowRoot.children])].map((it) => it.innerText ?? '').join(' ').replace(/\s+/g, ' ').trim();
    const within = (it, css) => it.closest(css) ?? it.getRootNode().host?.closest(css);
    const active = () => document.activeElement.shadowRoot?.activeElement ?? document.activeElement;
    const call = (command, args) => window.__TAURI_INTERNALS__.invoke(`plugin:kubetend|${command}`, args);
    const listen = (name, hear) => window.__TAURI_INTERNALS__.invoke('plugin:event|listen',
        { event: `kubetend://${name}`, target: { kind: 'Any' }, handler: window.__TAURI_INTERNALS__.transformCallback(hear) });";

pub struct Window {
    /// The app's process.
    pub pid: u32,
    /// When the driver was asked to start it.
    pub launched: SystemTime,
    session: Api,
    _driver: Process,
    pub screen: XDisplay,
}

impl Window {
    /// What the app prints goes to `app.log` in `home`. `GTK_THEME=Adwaita:dark` makes it dark.
    pub fn open(program: impl AsRef<Path>, home: &Home, args: &[&str]) -> Self {
        let screen = XDisplay::default();
        let port = free_port();
        let log = File::create(home.path("app.log")).unwrap();
        let mut command = screen.command("WebKitWebDriver", home);
        command
            .arg(format!("--port={port}"))
            .env("TAURI_WEBVIEW_AUTOMATION", "true")
            .envs(std::env::vars().filter(|(name, _)| name == "GTK_THEME" || name.starts_with("JSC_")));
        let driver = Process::spawn(command.stdout(log.try_clone().unwrap()).stderr(log));
        let mut session = Api::new(&format!("http://127.0.0.1:{port}"), None, "");
        eventually(|| session.json("GET", "/status", None));
        let options = json!({ "webkitgtk:browserOptions": { "binary": program.as_ref(), "args": args }, "timeouts": { "script": 100_000 } });
        let launched = SystemTime::now();
        let answer = session.json("POST", "/session", Some(&json!({ "capabilities": { "alwaysMatch": options } })));
        let answer = answer.unwrap_or_else(|error| panic!("the app did not start: {error}\n{}", home.read("app.log")));
        session.url += &format!("/session/{}", answer["value"]["sessionId"].as_str().unwrap());
        let pid = wait_for("the app's process", || children(driver.0.id()).pop()).0;
        let window = Self { pid, launched, session, _driver: driver, screen };
        wait_until("the page", || {
            window.try_run("return !!window.__TAURI_INTERNALS__ && document.readyState == 'complete'", json!([]))
                == Ok(true.into())
        });
        window
    }

    /// Opens the pods of the current context, where the app by itself would open its overview.
    pub fn open_on_pods(program: impl AsRef<Path>, home: &Home, args: &[&str]) -> Self {
        let settings = home.read(".config/kubetend/settings.json");
        let has_saved_view = settings.contains("\"tabs\"") || settings.contains("\"view\"");
        let chooses_context = args.iter().any(|arg| ["--context", "--kubeconfig", "--state-dir"].contains(arg));
        match home.current_context().filter(|_| !has_saved_view && !chooses_context) {
            Some(context) => Self::open(program, home, &[&["--context", &context], args].concat()),
            None => Self::open(program, home, args),
        }
    }

    pub(crate) fn post(&self, path: &str, body: Json) -> Result<Json, String> {
        self.session.json("POST", path, Some(&body)).map(|mut answer| answer["value"].take())
    }

    pub fn try_run(&self, script: &str, args: Json) -> Result<Json, String> {
        self.post(
            "/execute/sync",
            json!({ "script": format!("{PRELUDE} return (async () => {{ {script} }})();"), "args": args }),
        )
    }

    /// Runs the body of an async function.
    #[track_caller]
    pub fn run(&self, script: &str) -> Json {
        self.try_run(script, json!([])).unwrap()
    }

    /// Calls a command of the plugin, as the page would.
    #[track_caller]
    pub fn invoke(&self, command: &str, args: Json) -> Result<Json, Json> {
        let mut outcome = self
            .try_run(
                "return call(...arguments).then((ok) => ({ ok }), (failed) => ({ failed }))",
                json!([command, args]),
            )
            .unwrap();
        if outcome.get("failed").is_some() { Err(outcome["failed"].take()) } else { Ok(outcome["ok"].take()) }
    }

    pub fn watchers(&self) -> Vec<Json> {
        serde_json::from_value(self.invoke("list_watchers", json!({})).unwrap()).unwrap()
    }

    /// The text of everything that matches.
    #[track_caller]
    pub fn texts(&self, css: &str) -> Vec<String> {
        serde_json::from_value(self.try_run("return all(arguments[0]).map(words)", json!([css])).unwrap()).unwrap()
    }

    /// Waits until something that matches holds the text.
    #[track_caller]
    pub fn sees(&self, css: &str, text: &str) {
        eventually(|| match self.texts(css) {
            texts if texts.iter().any(|shown| shown.contains(text)) => Ok(()),
            texts => Err(format!("no {css} says {text:?}: {texts:?}\nThe page says: {:?}", self.texts("body"))),
        });
    }

    /// Goes to another page of the app.
    pub fn visit(&self, page: &str) {
        self.post("/url", json!({ "url": format!("tauri://localhost/{page}") })).unwrap();
    }

    pub fn reload(&self) {
        self.post("/refresh", json!({})).unwrap();
    }

    fn xdotool(&self, line: &str) -> Result<String, String> {
        let output = Command::new("xdotool")
            .env("DISPLAY", &self.screen.display)
            .env("LANG", "C.UTF-8")
            .args(line.split_whitespace())
            .output()
            .unwrap();
        if !output.status.success() {
            return Err(format!("xdotool {line}: {}", String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// Returns the id of the X window. xdotool's search fails if a tooltip closes while it walks the windows.
    fn id(&self) -> u32 {
        let found = eventually(|| self.xdotool("search --onlyvisible --name ^Kubetend"));
        // A tooltip has the same name, and a later id.
        found.lines().map(|id| id.parse().unwrap()).min().unwrap()
    }

    pub fn resize(&self, width: u32, height: u32) {
        self.xdotool(&format!("windowsize {} {width} {height}", self.id())).unwrap();
        wait_until("the new size", || self.run("return innerWidth") == width);
    }

    /// As the window system has it.
    pub fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.id())).unwrap()
    }

    /// Saves a picture if `SCREENSHOTS` names a folder. With `SCREENSHOT_VARIANTS`, it saves one for each theme and size.
    pub fn screenshot(&self, name: &str) {
        if std::env::var_os("SCREENSHOT_VARIANTS").is_none() {
            return self.save_picture(name);
        }
        for (width, height) in [(900, 600), (1280, 800)] {
            self.resize(width, height);
            for theme in ["dark", "light"] {
                self.run(&format!("document.documentElement.dataset.theme = '{theme}'"));
                self.save_picture(&format!("{name}-{width}-{theme}"));
            }
        }
    }

    fn save_picture(&self, name: &str) {
        let Some(folder) = std::env::var_os("SCREENSHOTS").map(PathBuf::from) else { return };
        // The driver waits for the next paint, so one pixel keeps changing.
        self.run(
            "const pixel = document.body.appendChild(document.createElement('div'));
            pixel.style.cssText = 'position: fixed; right: 0; bottom: 0; width: 1px; height: 1px; background: #8881';
            setInterval(() => (pixel.hidden = !pixel.hidden), 100);
            await new Promise((painted) => setTimeout(painted, 400));",
        );
        let picture = BASE64_STANDARD.decode(self.session.get("/screenshot")["value"].as_str().unwrap()).unwrap();
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{name}.png")), picture).unwrap();
    }

    /// As a click on the window's close button.
    pub fn close(&self) {
        self.screen.ask_to_close(self.id());
    }

    /// Asks the app to exit, and waits until it has.
    pub fn quit(&self) {
        signal(self.pid, "TERM");
        wait_until("the app to exit", || !is_running(self.pid));
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let family = children(self.pid).into_iter().map(|(pid, _)| pid).chain([self.pid]);
        family.for_each(|pid| signal(pid, "KILL"));
    }
}
