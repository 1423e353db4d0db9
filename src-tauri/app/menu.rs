//! The menu bar of macOS, without which ⌘C, ⌘V and ⌘Q do nothing. Tauri's own would take ⌘W from the tabs.

use tauri::{
    AppHandle, Wry,
    menu::{Menu, MenuEvent, MenuItem, SubmenuBuilder, WINDOW_SUBMENU_ID},
};

const QUIT: &str = "quit";

pub fn build(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    // The predefined item would exit without asking.
    let quit = MenuItem::with_id(app, QUIT, "Quit Kubetend", true, Some("CmdOrCtrl+Q"))?;
    let own = SubmenuBuilder::new(app, "Kubetend").about(None).separator().services().separator();
    let own = own.hide().hide_others().show_all().separator().item(&quit);
    let edit = SubmenuBuilder::new(app, "Edit").undo().redo().separator().cut().copy().paste().select_all();
    let window = SubmenuBuilder::with_id(app, WINDOW_SUBMENU_ID, "Window").minimize().maximize().fullscreen();
    Menu::with_items(app, &[&own.build()?, &edit.build()?, &window.build()?])
}

pub fn handle(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT {
        crate::quit::request(app);
    }
}
