//! Interprets a log line's ANSI escape sequences as a terminal would. Text is overwritten where the cursor moved back,
//! and colours are kept.

use vte::{Params, Parser, Perform};

use super::StyledText;

/// The furthest column that an escape sequence can move the cursor to.
const MAX_COLUMN: usize = 1000;
const COLOUR_NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

#[derive(Clone, Copy, PartialEq)]
enum AnsiColour {
    Indexed(u8),
    Rgb([u8; 3]),
}

/// The attributes that escape sequences have set. They carry over from one line to the next.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct AnsiStyle {
    colour: Option<AnsiColour>,
    background: Option<AnsiColour>,
    bold: bool,
    faint: bool,
    italic: bool,
    underline: bool,
}

/// A run of text in one style.
pub struct StyleSpan {
    bytes: usize,
    style: AnsiStyle,
}

/// A line's spans, in order. A plain line has none.
pub type StyleSpans = Box<[StyleSpan]>;

#[derive(Clone, Copy)]
struct ScreenCell {
    character: char,
    style: AnsiStyle,
}

impl ScreenCell {
    fn blank() -> Self {
        Self { character: ' ', style: AnsiStyle::default() }
    }
}

/// The one line of a terminal's screen that the parser writes to.
struct ScreenLine<'a> {
    cells: Vec<ScreenCell>,
    cursor: usize,
    style: &'a mut AnsiStyle,
}

/// Returns the text that a terminal would show for `line`, and its spans. It updates `style` for the next line.
pub fn render(line: &str, style: &mut AnsiStyle) -> (Box<str>, StyleSpans) {
    let is_control = |byte: u8| byte.is_ascii_control() && byte != b'\t';
    if *style == AnsiStyle::default() && !line.bytes().any(is_control) {
        return (line.into(), StyleSpans::default());
    }
    let mut screen = ScreenLine { cells: Vec::new(), cursor: 0, style };
    Parser::new().advance(&mut screen, line.as_bytes());
    let text: String = screen.cells.iter().map(|cell| cell.character).collect();
    let is_plain = screen.cells.iter().all(|cell| cell.style == AnsiStyle::default());
    if is_plain {
        return (text.into(), StyleSpans::default());
    }
    let runs = screen.cells.chunk_by(|left, right| left.style == right.style);
    let spans = runs
        .map(|run| StyleSpan { bytes: run.iter().map(|cell| cell.character.len_utf8()).sum(), style: run[0].style });
    (text.into(), spans.collect())
}

impl AnsiStyle {
    /// Applies a Select Graphic Rendition sequence, `ESC [ … m`.
    fn apply_sgr(&mut self, params: &Params) {
        let mut codes = params.iter();
        while let Some([code, subparams @ ..]) = codes.next() {
            let mut extended_colour = || match subparams {
                // In `38;5;208`, the colour is in the parameters that follow.
                [] => parse_extended_colour(&mut codes.by_ref().flatten().copied()),
                // In `38:2::1:2:3`, a colour space comes before the components.
                [2, _, red, green, blue] => parse_extended_colour(&mut [2, *red, *green, *blue].into_iter()),
                _ => parse_extended_colour(&mut subparams.iter().copied()),
            };
            let basic_colour = Some(AnsiColour::Indexed((code % 10) as u8));
            match code {
                0 => *self = Self::default(),
                1 => self.bold = true,
                2 => self.faint = true,
                22 => {
                    self.bold = false;
                    self.faint = false;
                }
                3 | 23 => self.italic = *code == 3,
                // `4:0` turns it off, and `4:1` to `4:5` choose its shape.
                4 => self.underline = subparams != [0],
                24 => self.underline = false,
                30..=37 | 90..=97 => self.colour = basic_colour,
                40..=47 | 100..=107 => self.background = basic_colour,
                38 => self.colour = extended_colour(),
                48 => self.background = extended_colour(),
                39 => self.colour = None,
                49 => self.background = None,
                _ => {}
            }
        }
    }
}

/// Parses `5, index` or `2, red, green, blue`.
fn parse_extended_colour(codes: &mut dyn Iterator<Item = u16>) -> Option<AnsiColour> {
    let mut next = || u8::try_from(codes.next()?).ok();
    match next()? {
        5 => next().map(AnsiColour::Indexed),
        2 => Some(AnsiColour::Rgb([next()?, next()?, next()?])),
        _ => None,
    }
}

impl AnsiColour {
    fn name(self) -> String {
        let [red, green, blue] = match self {
            Self::Indexed(index @ ..16) => return COLOUR_NAMES[usize::from(index % 8)].into(),
            // These indexes form a 6 × 6 × 6 cube of colours.
            Self::Indexed(index @ ..232) => {
                let steps = [36, 6, 1].map(|divisor| (index - 16) / divisor % 6);
                steps.map(|step| if step == 0 { 0 } else { 55 + 40 * step })
            }
            // The remaining indexes are shades of grey.
            Self::Indexed(index) => [8 + 10 * (index - 232); 3],
            Self::Rgb(parts) => parts,
        };
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

/// Splits `text` by its spans. Returns `None` for a plain line.
pub fn to_styled_text(mut text: &str, spans: &StyleSpans) -> Option<Vec<StyledText>> {
    if spans.is_empty() {
        return None;
    }
    let parts = spans.iter().map(|StyleSpan { bytes, style }| {
        let (part, rest) = text.split_at(*bytes);
        text = rest;
        StyledText {
            text: part.into(),
            colour: style.colour.map(AnsiColour::name),
            background: style.background.map(AnsiColour::name),
            bold: style.bold,
            faint: style.faint,
            italic: style.italic,
            underline: style.underline,
        }
    });
    Some(parts.collect())
}

impl Perform for ScreenLine<'_> {
    fn print(&mut self, character: char) {
        if self.cells.len() <= self.cursor {
            self.cells.resize(self.cursor + 1, ScreenCell::blank());
        }
        self.cells[self.cursor] = ScreenCell { character, style: *self.style };
        self.cursor += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' => self.cursor = 0,
            b'\x08' => self.cursor = self.cursor.saturating_sub(1),
            b'\t' => self.print('\t'),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: char) {
        let argument = params.iter().flatten().next().map_or(0, |first| usize::from(*first));
        match (action, argument) {
            _ if !intermediates.is_empty() => {}
            ('m', _) => self.style.apply_sgr(params),
            // `K` erases to the end of the line, from its start, or all of it.
            ('K', 0) => self.cells.truncate(self.cursor),
            ('K', 1) => self.cells.iter_mut().take(self.cursor + 1).for_each(|cell| *cell = ScreenCell::blank()),
            ('K', _) => self.cells.clear(),
            // `G` moves the cursor to a column, `C` moves it forward, and `D` moves it back.
            ('G', _) => self.cursor = argument.saturating_sub(1).min(MAX_COLUMN),
            ('C', _) => self.cursor = (self.cursor + argument.max(1)).min(MAX_COLUMN.max(self.cursor)),
            ('D', _) => self.cursor = self.cursor.saturating_sub(argument.max(1)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_rendered_as_a_terminal_would_show_it() {
        for (printed, shown) in [
            ("10%\r50%\r100%", "100%"),
            ("downloading\rdone", "doneloading"),
            ("downloading\r\x1b[Kdone", "done"),
            ("\x1b(B\x1b[mplain\x07 \x1b]0;title\x07text", "plain text"),
            ("ab\x08c\t日本\x1b[1Gx", "xc\t日本"),
            ("cut short \x1b[3", "cut short "),
        ] {
            let (text, spans) = render(printed, &mut AnsiStyle::default());
            assert_eq!(&*text, shown);
            assert_eq!(spans.len(), 0);
        }
    }

    #[test]
    fn an_underline_is_turned_off_by_either_code() {
        for (printed, is_underlined) in [("\x1b[4:3m", true), ("\x1b[4m\x1b[4:0m", false), ("\x1b[4m\x1b[24m", false)] {
            let mut style = AnsiStyle::default();
            render(printed, &mut style);
            assert_eq!(style.underline, is_underlined, "{printed:?}");
        }
    }

    #[test]
    fn a_colour_lasts_until_it_is_reset() {
        let mut style = AnsiStyle::default();
        let mut colours = |line| {
            let (text, spans) = render(line, &mut style);
            let parts = to_styled_text(&text, &spans).unwrap_or_default().into_iter();
            parts.map(|part| format!("{} {}", part.text, part.colour.unwrap_or_default())).collect::<Vec<_>>()
        };
        assert_eq!(colours("é\x1b[1;31mb"), ["é ", "b red"]);
        assert_eq!(colours("c\x1b[38;5;208md\x1b[38:2::1:2:3me\x1b[0mf"), ["c red", "d #ff8700", "e #010203", "f "]);
        assert_eq!(colours("g").len(), 0);
    }
}
