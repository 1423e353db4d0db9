//! The mouse, the keyboard and the clipboard of a window.

use serde_json::{Value as Json, json};

use crate::{Window, eventually, keys, wait_for};

impl Window {
    /// Waits for the first match with this text or label, until it stands still. Returns a point that the mouse can reach.
    #[track_caller]
    fn locate(&self, css: &str, text: &str) -> (i64, i64) {
        let locate = "
            const [css, text] = arguments;
            const names = (it) => [words(it), it.getAttribute('aria-label') ?? ''];
            const usable = all(css).filter((it) => !it.disabled && !within(it, '[inert]'));
            const it = usable.find((it) => names(it).includes(text)) ?? usable.find((it) => names(it).some((name) => name.includes(text)));
            if (!it) return null;
            it.scrollIntoView({ block: 'nearest' });
            const drawn = () => new Promise(requestAnimationFrame).then(() => it.getBoundingClientRect());
            const [before, box] = [await drawn(), await drawn()];
            if (before.left != box.left || before.top != box.top) return null;
            const [x, y] = [Math.floor(box.left + Math.min(box.width / 2, 60)), Math.floor(box.top + box.height / 2)];
            return it.contains(it.getRootNode().elementFromPoint(x, y)) ? [x, y] : null;";
        eventually(|| {
            let point = self.try_run(locate, json!([css, text]))?;
            let found = point[0].as_i64().zip(point[1].as_i64());
            found.ok_or_else(|| format!("no {css} {text:?} to click among {:?}", self.texts(css)))
        })
    }

    /// Presses a button at the first point, and lets go of it at the last.
    fn press_mouse(&self, button: u8, points: &[(i64, i64)]) {
        let mut steps: Vec<_> = points.iter().map(|(x, y)| json!({ "type": "pointerMove", "x": x, "y": y })).collect();
        steps.insert(1, json!({ "type": "pointerDown", "button": button }));
        steps.push(json!({ "type": "pointerUp", "button": button }));
        self.post("/actions", json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] })).unwrap();
    }

    fn send_key_actions(&self, steps: Vec<Json>) {
        self.post("/actions", json!({ "actions": [{ "type": "key", "id": "keyboard", "actions": steps }] })).unwrap();
    }

    /// Waits for the first match with this text or label, and clicks it with the mouse.
    #[track_caller]
    pub fn click(&self, css: &str, text: &str) {
        self.press_mouse(0, &[self.locate(css, text)]);
    }

    /// Clicks the checkbox of a context or a namespace.
    #[track_caller]
    pub fn tick(&self, name: &str) {
        self.click(&format!(".checkbox[data-name='{name}']"), "");
    }

    #[track_caller]
    pub fn right_click(&self, css: &str, text: &str) {
        self.press_mouse(2, &[self.locate(css, text)]);
    }

    /// Clicks while a key is held.
    #[track_caller]
    pub fn click_with(&self, key: &str, css: &str, text: &str) {
        let point = self.locate(css, text);
        self.send_key_actions(vec![json!({ "type": "keyDown", "value": key })]);
        self.press_mouse(0, &[point]);
        self.send_key_actions(vec![json!({ "type": "keyUp", "value": key })]);
    }

    #[track_caller]
    pub fn drag(&self, css: &str, text: &str, right: i64, down: i64) {
        let (x, y) = self.locate(css, text);
        self.press_mouse(0, &[(x, y), (x + right / 2, y + down / 2), (x + right, y + down)]);
    }

    /// Drags one match onto another.
    #[track_caller]
    pub fn drag_onto(&self, css: &str, text: &str, target: &str) {
        self.press_mouse(0, &[self.locate(css, text), self.locate(css, target)]);
    }

    /// Presses the keys together.
    pub fn press(&self, keys: &[&str]) {
        let step = |kind| move |key| json!({ "type": kind, "value": key });
        self.send_key_actions(keys.iter().map(step("keyDown")).chain(keys.iter().rev().map(step("keyUp"))).collect());
    }

    pub fn type_text(&self, text: &str) {
        for key in text.chars() {
            self.press(&[&key.to_string()]);
        }
    }

    pub fn enter_line(&self, line: &str) {
        self.type_text(line);
        self.press(&[keys::ENTER]);
    }

    /// Puts text in a field, or picks an option, as pasting would.
    #[track_caller]
    pub fn fill(&self, css: &str, text: &str) {
        let script = "const it = all(arguments[0])[0]; it.value = arguments[1];
            for (const kind of ['input', 'change']) it.dispatchEvent(new Event(kind, { bubbles: true, composed: true }));";
        eventually(|| self.try_run(script, json!([css, text])));
    }

    /// Clicks a Copy button, and returns what then comes out of the clipboard.
    pub fn copied_by(&self, button: &str) -> String {
        self.click("button", button);
        self.sees(".outcome", "Copied");
        self.clipboard()
    }

    /// Pastes into a field of its own, and gives the focus back.
    pub fn clipboard(&self) -> String {
        self.run("const area = document.createElement('textarea'); area.id = 'paste'; area.opener = active(); document.body.append(area); area.focus({ preventScroll: true })");
        self.press(&[keys::CONTROL, "v"]);
        let text = wait_for("the paste", || {
            self.run("return all('#paste')[0].value").as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        });
        self.run("const area = all('#paste')[0]; area.remove(); area.opener.focus({ preventScroll: true })");
        text
    }
}
