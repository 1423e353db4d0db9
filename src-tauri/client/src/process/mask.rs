//! Masks secrets in a stream of output, also where a secret is split between two reads.

use std::cmp::Reverse;

use regex::bytes::{Match, Regex};

pub const MASK: &str = "•••";

#[cfg_attr(not(unix), allow(dead_code))]
pub struct StreamMasker {
    secrets: Vec<String>,
    /// `None` if there is no secret.
    pattern: Option<Regex>,
    /// The end of the output so far, if it may be the start of a secret.
    pending: Vec<u8>,
}

#[cfg_attr(not(unix), allow(dead_code))]
impl StreamMasker {
    pub fn new(mut secrets: Vec<String>) -> Result<Self, regex::Error> {
        // A terminal turns each line feed into CR LF.
        let multi_line = secrets.iter().filter(|secret| secret.contains('\n'));
        secrets.extend(Vec::from_iter(multi_line.map(|secret| secret.replace('\n', "\r\n"))));
        // One secret may begin with another.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        let escaped: Vec<_> = secrets.iter().map(|secret| regex::escape(secret)).collect();
        let pattern = if secrets.is_empty() { None } else { Some(Regex::new(&escaped.join("|"))?) };
        Ok(Self { secrets, pattern, pending: Vec::new() })
    }

    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Returns the output that can be shown now.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.pending.extend_from_slice(bytes);
        let mut end = self.pending.len() - self.partial_secret_len();
        let contains_end = |found: &Match<'_>| found.range().contains(&end);
        if let Some(straddling) =
            self.pattern.as_ref().and_then(|pattern| pattern.find_iter(&self.pending).find(contains_end))
        {
            end = straddling.start();
        }
        let rest = self.pending.split_off(end);
        let shown = self.flush();
        self.pending = rest;
        shown
    }

    /// Returns the output that was held back.
    pub fn flush(&mut self) -> Vec<u8> {
        let bytes = std::mem::take(&mut self.pending);
        match &self.pattern {
            Some(pattern) => pattern.replace_all(&bytes, MASK.as_bytes()).into_owned(),
            None => bytes,
        }
    }

    /// The length of the longest prefix of a secret that `pending` ends with.
    fn partial_secret_len(&self) -> usize {
        let longest_prefix = |secret: &String| {
            (1..secret.len()).rev().find(|length| self.pending.ends_with(&secret.as_bytes()[..*length]))
        };
        self.secrets.iter().filter_map(longest_prefix).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_wherever_the_output_is_split() {
        let output = b"a=hunter2 b=hunter2-long c=abcabc d=two\r\nlines e=hunt";
        for split in 0..output.len() {
            let mut masker =
                StreamMasker::new(["hunter2", "hunter2-long", "abcabc", "two\nlines"].map(String::from).into())
                    .unwrap();
            let shown = [masker.push(&output[..split]), masker.push(&output[split..]), masker.flush()].concat();
            assert_eq!(String::from_utf8(shown).unwrap(), "a=••• b=••• c=••• d=••• e=hunt", "split at {split}");
        }
    }
}
