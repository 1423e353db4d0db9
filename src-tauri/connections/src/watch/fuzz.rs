//! A fuzz target that decodes arbitrary bytes as a page of a list, and as the lines of a watch.

use kubetend_client::Kind;
use kubetend_common::Shape;

use super::{
    cache::Cache,
    decode::{Decoder, Update, continue_token},
};

pub fn fuzz(bytes: &[u8], kind: &Kind) {
    continue_token(bytes);
    for shape in [Shape::Table, Shape::Objects] {
        let mut cache = Cache::default();
        let mut updates = Vec::new();
        let mut decoder = Decoder::new(shape, kind.clone(), &cache, Default::default());
        cache.extend(decoder.decode_page(bytes).map(|page| page.entries).unwrap_or_default());
        for line in bytes.split(|byte| *byte == b'\n') {
            decoder.decode_event(line, &mut updates, &mut String::new()).ok();
        }
        for update in updates {
            match update {
                Update::Put(entry) => cache.insert(entry),
                Update::Delete(entry) => cache.remove(entry.key()),
            };
        }
        assert_eq!(cache.bytes(), cache.iter().map(|entry| entry.memory_size()).sum::<usize>());
        for entry in cache.iter() {
            let item = entry.to_item();
            assert!(item.cells.is_some() || item.object.is_some());
            entry.label("app");
        }
    }
}
