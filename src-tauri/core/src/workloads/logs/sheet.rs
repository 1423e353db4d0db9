//! Lines in order of time, and which of them a filter shows.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use regex::{Regex, RegexBuilder};

use super::paint::Strokes;

const MAX_WORDS: usize = 20;

/// A container of one pod, in all its runs.
pub struct Origin {
    pub number: usize,
    pub source: usize,
    pub namespace: String,
    pub pod: String,
    pub uid: String,
    pub container: String,
}

pub struct Line {
    pub id: u64,
    /// In nanoseconds since the epoch. It never goes back within an origin.
    pub time: i64,
    pub origin: Arc<Origin>,
    pub text: Box<str>,
    pub strokes: Strokes,
    pub is_note: bool,
}

impl Line {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.text.len() + size_of_val(&*self.strokes)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Match,
    /// It may be shown near a match.
    Miss,
    Excluded,
}

#[derive(Default)]
pub struct Filter {
    wanted: Vec<Regex>,
    unwanted: Vec<Regex>,
}

/// A JSON line is shown as `name=value`, and so is found by that.
fn pattern(word: &str) -> String {
    match word.split_once('=').filter(|(name, _)| !name.is_empty()) {
        Some((name, value)) => format!(r#"{}(?:=|": ?"?){}"#, regex::escape(name), regex::escape(value)),
        None => regex::escape(word),
    }
}

impl Filter {
    pub fn new(text: &str) -> Self {
        let mut filter = Self::default();
        for word in text.split_whitespace().filter(|word| *word != "!").take(MAX_WORDS) {
            let (list, word) =
                word.strip_prefix('!').map_or((&mut filter.wanted, word), |word| (&mut filter.unwanted, word));
            let choices: Vec<_> = word.split('|').filter(|choice| !choice.is_empty()).map(pattern).collect();
            let any = if choices.is_empty() { regex::escape(word) } else { choices.join("|") };
            list.extend(RegexBuilder::new(&any).case_insensitive(true).build());
        }
        filter
    }

    pub fn is_empty(&self) -> bool {
        self.wanted.is_empty() && self.unwanted.is_empty()
    }

    pub fn judge(&self, line: &Line) -> Verdict {
        if self.unwanted.iter().any(|word| word.is_match(&line.text)) {
            Verdict::Excluded
        } else if self.wanted.iter().all(|word| word.is_match(&line.text)) {
            Verdict::Match
        } else {
            Verdict::Miss
        }
    }
}

pub type Judged = (Arc<Line>, Verdict);

#[derive(Clone, Default)]
pub struct Sheet {
    pub lines: VecDeque<Judged>,
    pub bytes: usize,
}

impl Sheet {
    /// `batch` is in order. Lines of equal times stay in the order in which they came, and the first `fixed` stay put.
    pub fn merge(&mut self, batch: Vec<Judged>, fixed: usize) {
        let Some(first) = batch.first().map(|(line, _)| line.time) else { return };
        let mut later = self
            .lines
            .split_off(self.lines.partition_point(|(line, _)| line.time <= first).max(fixed).min(self.lines.len()));
        for judged in batch {
            let earlier = later.iter().take_while(|(line, _)| line.time <= judged.0.time).count();
            self.lines.extend(later.drain(..earlier));
            self.push(judged);
        }
        self.lines.append(&mut later);
    }

    fn push(&mut self, judged: Judged) {
        self.bytes += judged.0.weight();
        self.lines.push_back(judged);
    }

    pub fn drop_oldest(&mut self) -> Option<Arc<Line>> {
        let (line, _) = self.lines.pop_front()?;
        self.bytes -= line.weight();
        Some(line)
    }

    pub fn drop_source(&mut self, source: usize) {
        self.lines.retain(|(line, _)| line.origin.source != source);
        self.bytes = self.lines.iter().map(|(line, _)| line.weight()).sum();
    }

    pub fn judge(&mut self, filter: &Filter) {
        self.lines.iter_mut().for_each(|(line, verdict)| *verdict = filter.judge(line));
    }

    /// The positions of the matches, and of `around` lines of the same container on each side.
    pub fn shown(&self, around: usize) -> Vec<usize> {
        let mut is_shown: Vec<_> = self.lines.iter().map(|(_, verdict)| *verdict == Verdict::Match).collect();
        let mut spread = |positions: &mut dyn Iterator<Item = usize>| {
            let mut left = HashMap::new();
            for at in positions {
                let (line, verdict) = &self.lines[at];
                match (verdict, left.get_mut(&line.origin.number)) {
                    (Verdict::Match, _) => {
                        left.insert(line.origin.number, around);
                    }
                    (Verdict::Miss, Some(left @ 1..)) => {
                        *left -= 1;
                        is_shown[at] = true;
                    }
                    _ => {}
                }
            }
        };
        if around > 0 {
            spread(&mut (0..self.lines.len()));
            spread(&mut (0..self.lines.len()).rev());
        }
        (0..is_shown.len()).filter(|at| is_shown[*at]).collect()
    }
}
