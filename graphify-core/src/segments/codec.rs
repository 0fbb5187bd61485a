//! How a value becomes the bytes of a record: postcard, and then LZ4.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a segment is damaged")
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data can be written to memory")
}

pub fn compress(encoded: &[u8]) -> Vec<u8> {
    let mut bytes = lz4_flex::block::compress_prepend_size(encoded);
    bytes.shrink_to_fit();
    bytes
}

pub fn pack(value: &impl Serialize) -> Vec<u8> {
    compress(&encode(value))
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    let encoded = lz4_flex::block::decompress_size_prepended(bytes).map_err(|_| damaged())?;
    postcard::from_bytes(&encoded).map_err(|_| damaged())
}

/// The last step of SplitMix64, which spreads keys evenly over the pages of an index.
pub fn spread(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
