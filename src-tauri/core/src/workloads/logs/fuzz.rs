//! Takes any text for the lines of a log.

use super::{
    fields::{fields, level},
    paint::{Pen, styled},
};

pub fn exercise(text: &str) {
    let mut pen = Pen::default();
    for line in text.lines() {
        crate::streams::time_of(line);
        let (plain, strokes) = pen.paint(line);
        styled(&plain, &strokes);
        level(&plain, fields(&plain).as_deref());
        assert!(!plain.contains('\x1b'));
    }
}
