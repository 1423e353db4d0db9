//! Lists a container's folders and reads its files, with `read_path.sh`.
//!
//! An image without a shell is read from a debug container, which sees its files under `/proc/PID/root`.

use std::sync::Arc;

use kubetend_client::{Pod, pod_path};
use kubetend_common::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use super::{
    ExecCheck,
    container_task::{self, CommandOutput, Container, ContainerRef},
    exec::is_missing_program_error,
};
use crate::registry::Registry;

const SCRIPT: &str = include_str!("read_path.sh");
const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_LISTING_BYTES: usize = 4 << 20;
const MAX_PATH_BYTES: usize = 4096;
const EXIT_NOT_FOUND: i32 = 2;
/// A shell exits with this if a program is missing.
const EXIT_NO_PROGRAM: i32 = 127;

/// Which file or folder of a container to read.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields = nullable))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PathRequest {
    /// A context's id.
    pub context: String,
    /// The pod's namespace.
    pub namespace: String,
    /// The pod's name.
    pub pod: String,
    /// The container whose files are read.
    pub container: String,
    /// An absolute path in that container.
    pub path: String,
    /// A running debug container that targets `container`. If it is given, the commands run there.
    pub debug_container: Option<String>,
}

impl PathRequest {
    /// Creates a request for a container that has a shell.
    pub fn new(context: &str, namespace: &str, pod: &str, container: &str, path: &str) -> Self {
        Self {
            context: context.into(),
            namespace: namespace.into(),
            pod: pod.into(),
            container: container.into(),
            path: path.into(),
            debug_container: None,
        }
    }
}

/// A folder or a file of a container.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PathContent {
    /// The path to use in a copy. With a debug container, it is the path in that one.
    pub copy_path: String,
    /// A folder's entries: folders first, and then by name. A file has none.
    pub entries: Option<Vec<FolderEntry>>,
    /// A file's text. A folder has none, nor has a file that is not UTF-8 text.
    pub text: Option<String>,
    /// Whether the file has more than the 1 MiB that was read, or the folder more entries.
    pub is_truncated: bool,
}

/// One entry of a folder.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FolderEntry {
    /// Its name.
    pub name: String,
    /// Its type and permissions as `ls -l` prints them, such as `drwxr-xr-x`.
    pub mode: String,
    /// In bytes.
    pub size: u64,
    /// When it was last written, in milliseconds since the epoch.
    pub modified_at: i64,
}

pub async fn read_path(
    registry: &Arc<Registry>,
    exec_check: Box<dyn ExecCheck>,
    request: PathRequest,
) -> Result<PathContent> {
    let PathRequest { context, namespace, pod, container: name, path, debug_container } = request;
    if !path.starts_with('/') || path.len() > MAX_PATH_BYTES || path.contains('\0') {
        return Err(Error::invalid(format!("a path starts with a slash, and has {MAX_PATH_BYTES} bytes at most")));
    }
    let uses_debug_container = debug_container.is_some();
    let target = ContainerRef { context, namespace, pod, container: Some(debug_container.unwrap_or(name.clone())) };
    container_task::run(registry, exec_check, target, "file read in", move |container| async move {
        let id = if uses_debug_container { container_id(&container, &name).await? } else { String::new() };
        read(&container, &path, &id).await
    })
    .await
}

/// Returns the id that the container's cgroup is named after.
async fn container_id(container: &Container, name: &str) -> Result<String> {
    let ContainerRef { namespace, pod, .. } = &container.target;
    let pod: Pod = container.session()?.get_json(&pod_path(namespace, pod)).await?;
    let running = pod.status_of(name).filter(|status| status.state.running.is_some());
    let id = running.and_then(|status| status.container_id.split_once("://")).map(|(_runtime, id)| id.to_owned());
    id.filter(|id| !id.is_empty()).ok_or_else(|| Error::invalid(format!("the container {name} is not running")))
}

/// `container_id` is `""` for the files of the container in which the script runs.
pub(super) async fn read(container: &Container, path: &str, container_id: &str) -> Result<PathContent> {
    let no_shell =
        || Error::new(ErrorCode::NoProgram, "the container lacks sh, stat or head, which the file browser needs");
    let bytes_to_read = (MAX_FILE_BYTES + 1).to_string();
    let command = ["sh", "-c", SCRIPT, "sh", path, &bytes_to_read, container_id];
    let CommandOutput { exit_code, stdout, stderr } = match container.output(&command, None, MAX_LISTING_BYTES).await {
        Err(error) if error.code == ErrorCode::NoProgram => return Err(no_shell()),
        outcome => outcome?,
    };
    match exit_code {
        None | Some(0) => parse(&stdout, exit_code.is_none()),
        Some(EXIT_NO_PROGRAM) => Err(no_shell()),
        Some(_) if is_missing_program_error(&stderr) => Err(no_shell()),
        Some(EXIT_NOT_FOUND) => Err(Error::new(ErrorCode::NotFound, stderr)),
        Some(code) if stderr.is_empty() => Err(Error::new(ErrorCode::Io, format!("sh ended with exit code {code}"))),
        Some(_) => Err(Error::new(ErrorCode::Io, stderr)),
    }
}

/// Reads the script's output: its kind, the path and the content, with a zero byte between them.
/// The kind is `file`, `folder`, or `partial` for a folder of which only a part is listed.
pub(super) fn parse(output: &[u8], is_cut: bool) -> Result<PathContent> {
    let parts: Vec<_> = output.splitn(3, |byte| *byte == 0).collect();
    let [kind @ (b"folder" | b"partial" | b"file"), path, content] = parts[..] else {
        return Err(Error::new(ErrorCode::Io, "the container's sh did not answer as a POSIX shell does"));
    };
    let copy_path = String::from_utf8_lossy(path).into_owned();
    if kind == b"file" {
        let is_truncated = content.len() > MAX_FILE_BYTES;
        return Ok(PathContent { copy_path, entries: None, text: text_of(content, is_truncated), is_truncated });
    }
    let listing = String::from_utf8_lossy(content);
    let lines = listing.split_inclusive("/\n").filter_map(|line| line.strip_suffix("/\n"));
    let mut entries: Vec<_> = lines.filter_map(parse_entry).filter(|it| it.name != "." && it.name != "..").collect();
    entries.sort_by_cached_key(|entry| (!entry.mode.starts_with('d'), entry.name.to_lowercase()));
    Ok(PathContent { copy_path, entries: Some(entries), text: None, is_truncated: is_cut || kind == b"partial" })
}

/// The limit may fall inside the last character of a truncated file.
fn text_of(content: &[u8], is_truncated: bool) -> Option<String> {
    let text = match std::str::from_utf8(content) {
        Err(error) if is_truncated && error.error_len().is_none() => content.utf8_chunks().next()?.valid(),
        outcome => outcome.ok()?,
    };
    (!text.contains('\0')).then(|| text.to_owned())
}

/// Reads a line of `stat -c '%f %s %Y %n'`.
fn parse_entry(line: &str) -> Option<FolderEntry> {
    let mut fields = line.splitn(4, ' ');
    Some(FolderEntry {
        mode: format_mode(u32::from_str_radix(fields.next()?, 16).ok()?),
        size: fields.next()?.parse().ok()?,
        modified_at: fields.next()?.parse::<i64>().ok()?.saturating_mul(1000),
        name: fields.next()?.to_owned(),
    })
}

fn format_mode(mode: u32) -> String {
    let file_type = match mode >> 12 {
        0o01 => 'p',
        0o02 => 'c',
        0o04 => 'd',
        0o06 => 'b',
        0o12 => 'l',
        0o14 => 's',
        _ => '-',
    };
    let mut text = vec![file_type];
    let permissions = "rwxrwxrwx".chars().enumerate();
    text.extend(permissions.map(|(index, letter)| if mode & (0o400 >> index) == 0 { '-' } else { letter }));
    for (bit, index, letter) in [(0o4000, 3, 's'), (0o2000, 6, 's'), (0o1000, 9, 't')] {
        if mode & bit != 0 {
            text[index] = if text[index] == 'x' { letter } else { letter.to_ascii_uppercase() };
        }
    }
    text.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_has_folders_first_and_keeps_any_name() {
        let output =
            b"folder\0/\x0041ed 0 1 ./\n81a4 5 2 a b\nc/\n43ff 0 3 tmp/\na1ff 4 4 Bin/\n89ed 9 5 su/\n81a4 5 2 cut";
        let content = parse(output, true).unwrap();
        let entries: Vec<_> =
            content.entries.unwrap().into_iter().map(|it| format!("{} {}", it.mode, it.name)).collect();
        assert_eq!(entries, ["drwxrwxrwt tmp", "-rw-r--r-- a b\nc", "lrwxrwxrwx Bin", "-rwsr-xr-x su"]);
        assert!(content.is_truncated);
    }

    #[test]
    fn a_file_is_text_unless_it_is_binary_and_may_be_cut_inside_a_character() {
        let read = |content: &[u8]| parse(&[b"file\0/a\0", content].concat(), false).unwrap();
        assert_eq!(read("süß".as_bytes()).text.unwrap(), "süß");
        assert_eq!(read(b"a\0b").text, None);
        assert_eq!(read(b"a\xc3").text, None);
        let long = read(&"ü".repeat(MAX_FILE_BYTES).as_bytes()[..=MAX_FILE_BYTES]);
        assert_eq!((long.text.unwrap().len(), long.is_truncated), (MAX_FILE_BYTES, true));
        assert!(parse(b"Welcome!", false).is_err());
    }
}
