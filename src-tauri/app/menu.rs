//! The menu bar of macOS, without which ⌘C, ⌘V and ⌘Q do nothing. Tauri's own would take ⌘W from the tabs.

use tauri::{
    AppHandle, Wry,
    menu::{Menu, SubmenuBuilder, WINDOW_SUBMENU_ID},
};

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let own = SubmenuBuilder::new(app, "Kubetend").about(None).separator().services().separator();
    let own = own.hide().hide_others().show_all().separator().quit();
    let edit = SubmenuBuilder::new(app, "Edit").undo().redo().separator().cut().copy().paste().select_all();
    let window = SubmenuBuilder::with_id(app, WINDOW_SUBMENU_ID, "Window").minimize().maximize().fullscreen();
    Menu::with_items(app, &[&own.build()?, &edit.build()?, &window.build()?])
}
