//! What a model takes in memory, judged from its document before that is parsed.

/// A number, a short text or a list costs about this much beyond its own characters.
const BYTES_PER_ITEM: usize = 32;

/// Of the model that this JSON holds.
pub fn footprint(json: &[u8]) -> usize {
    json.len() + BYTES_PER_ITEM * memchr::memchr3_iter(b',', b'[', b'{', json).count()
}

/// The most that is held while a document is fetched and read: its text, the model, and as much
/// again for the database's copy of the one or the growing lists of the other.
pub fn opening_bytes(json_bytes: usize, footprint: usize) -> usize {
    json_bytes + 2 * footprint
}
