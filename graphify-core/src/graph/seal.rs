//! A graph that we wrote ends with the hash of all that comes before it.
//!
//! So one atomic write records both the graph and that it is ours, and any edit by another tool,
//! which may have added paid work, disowns it.

const OPENING: &str = ",\"dsh_graphify_seal\":\"";
const CLOSING: &str = "\"}";

/// What ends a file whose bytes so far hash to `body`.
pub fn ending(body: blake3::Hash) -> String {
    format!("{OPENING}{}{CLOSING}", body.to_hex())
}

pub fn is_sealed(json: &[u8]) -> bool {
    let json = json.trim_ascii_end();
    let split = json
        .len()
        .checked_sub(OPENING.len() + 2 * blake3::OUT_LEN + CLOSING.len());
    split
        .map(|split| json.split_at(split))
        .is_some_and(|(body, seal)| {
            seal.starts_with(OPENING.as_bytes()) && seal == ending(blake3::hash(body)).as_bytes()
        })
}
