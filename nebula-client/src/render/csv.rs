//! Text as a CSV cell that a spreadsheet shows as text.

/// Whether a spreadsheet could run the cell as a formula, were it not for an apostrophe before it.
///
/// Text that has such an apostrophe of its own counts too, so that a reader can always take one off.
pub(crate) fn needs_apostrophe(text: &str) -> bool {
    if text
        .as_bytes()
        .first()
        .is_none_or(u8::is_ascii_alphanumeric)
    {
        return false;
    }
    text.trim_start_matches(['\'', ' '])
        .starts_with(['=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠'])
}

/// Quoted if it is empty, which sets it apart from a null, or holds what any spreadsheet takes for a separator.
#[inline]
pub(super) fn push_cell(out: &mut Vec<u8>, text: &str) {
    let is_special = |byte| (byte < b' ') | (byte == b'"') | (byte == b',') | (byte == b';');
    let apostrophe = needs_apostrophe(text);
    if !apostrophe && !text.is_empty() && !has_byte(text.as_bytes(), is_special) {
        return out.extend_from_slice(text.as_bytes());
    }
    out.push(b'"');
    if apostrophe {
        out.push(b'\'');
    }
    for part in text.split_inclusive('"') {
        out.extend_from_slice(part.as_bytes());
        if part.ends_with('"') {
            out.push(b'"');
        }
    }
    out.push(b'"');
}

/// Like `any`, but by blocks, each of which is a few vector instructions. The last block overlaps the one before.
#[inline(always)]
pub(super) fn has_byte(bytes: &[u8], matches: impl Fn(u8) -> bool + Copy) -> bool {
    #[inline(always)]
    fn in_block<const N: usize>(block: &[u8; N], matches: impl Fn(u8) -> bool) -> bool {
        block.iter().fold(false, |any, &byte| any | matches(byte))
    }
    if let Some(last) = bytes.last_chunk::<16>() {
        let blocks = bytes.as_chunks::<16>().0;
        return in_block(last, matches) || blocks.iter().any(|block| in_block(block, matches));
    }
    let mut block = [b'a'; 16];
    if let (Some(first), Some(last)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>()) {
        block[..8].copy_from_slice(first);
        block[8..].copy_from_slice(last);
    } else if let (Some(first), Some(last)) = (bytes.first_chunk::<4>(), bytes.last_chunk::<4>()) {
        block[..4].copy_from_slice(first);
        block[4..8].copy_from_slice(last);
    } else {
        return bytes.iter().copied().any(matches);
    }
    in_block(&block, matches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_found_at_any_place() {
        for len in 0..50 {
            assert!(!has_byte(&vec![b'x'; len], |byte| byte == b'"'));
            for at in 0..len {
                let mut bytes = vec![b'x'; len];
                bytes[at] = b'"';
                assert!(has_byte(&bytes, |byte| byte == b'"'), "{at} of {len}");
            }
        }
    }
}
