//! One immutable file: the records' bytes, then the pages of the inverted index, then the directory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::codec::{damaged, encode};
use crate::freshness::{Digest, Stamp, Status};

/// What the names of segments end with.
pub const EXTENSION: &str = ".segment";
/// A segment up to this size is read whole and checked when it is opened, so writing it need not wait for the disk.
const SMALL_BYTES: usize = 1 << 20;
/// How many postings a page holds on average, at most.
const PAGE_POSTINGS: usize = 256;
/// Pages that are encoded at once, by all cores.
const PAGE_BATCH: usize = 4096;

/// What is stored for a path.
pub struct Record<M> {
    pub path: Box<str>,
    /// What is known of the record without reading it. `None` removes the path.
    pub summary: Option<M>,
    pub bytes: Vec<u8>,
    /// The keys under which the index lists it, each with a number. A key is an evenly spread hash.
    pub postings: Vec<(u64, u32)>,
}

impl<M> Record<M> {
    pub fn removal(path: &str) -> Self {
        Self {
            path: path.into(),
            summary: None,
            bytes: Vec::new(),
            postings: Vec::new(),
        }
    }
}

/// A key of the index, a record that has it, and that record's number for it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub key: u64,
    pub record: u32,
    pub value: u32,
}

/// A page lists each posting by how far it is from the one before, which mostly takes few bytes.
fn encode_page(page: &[Posting]) -> Vec<u8> {
    let mut last = (0, 0);
    let step = |posting: &Posting| {
        let (key, record) = std::mem::replace(&mut last, (posting.key, posting.record));
        let record = if posting.key == key { record } else { 0 };
        (posting.key - key, posting.record - record, posting.value)
    };
    encode(&page.iter().map(step).collect::<Vec<_>>())
}

fn decode_page(bytes: &[u8]) -> Option<Box<[Posting]>> {
    let steps: Vec<(u64, u32, u32)> = postcard::from_bytes(bytes).ok()?;
    let mut key = 0;
    let mut record = 0;
    let posting = |(key_step, record_step, value)| {
        key += key_step;
        record = if key_step == 0 { record } else { 0 } + record_step;
        Posting { key, record, value }
    };
    Some(steps.into_iter().map(posting).collect())
}

/// A run of a segment's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Block {
    offset: u64,
    length: usize,
    checksum: [u8; 8],
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|position| hash.as_bytes()[position])
}

#[derive(Serialize, Deserialize)]
pub struct Entry<M> {
    pub path: Box<str>,
    pub summary: Option<M>,
    block: Block,
}

#[derive(Serialize, Deserialize)]
struct Directory<M> {
    /// In the order of the paths.
    entries: Vec<Entry<M>>,
    /// The index, cut by the leading bits of the keys.
    pages: Vec<Block>,
}

/// Names a segment, and tells it from a damaged one or a copy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SegmentFile {
    pub name: String,
    directory: Block,
    proof: Proof,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Proof {
    /// The hash of a small segment.
    Digest(Digest),
    /// What the file system said of a large one, once it was on disk.
    Metadata(u64, Option<SystemTime>, Option<Stamp>),
}

impl Proof {
    fn of_metadata(file: &File) -> io::Result<Self> {
        let Status { metadata, stamp } = Status::of_open(file)?;
        Ok(Self::Metadata(
            metadata.len(),
            metadata.modified().ok(),
            stamp,
        ))
    }
}

enum Source {
    Memory(Vec<u8>),
    /// It stays readable after a later commit has removed its name.
    File(Mutex<File>),
}

impl Source {
    fn read(&self, block: Block) -> io::Result<Vec<u8>> {
        match self {
            Self::Memory(bytes) => {
                let rest = bytes.get(block.offset as usize..).ok_or_else(damaged)?;
                Ok(rest.get(..block.length).ok_or_else(damaged)?.to_vec())
            }
            Self::File(file) => {
                let mut bytes = vec![0; block.length];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(block.offset))?;
                file.read_exact(&mut bytes)?;
                drop(file);
                if checksum(&bytes) != block.checksum {
                    return Err(damaged());
                }
                Ok(bytes)
            }
        }
    }
}

pub struct Segment<M> {
    pub file: SegmentFile,
    /// Where it is, unless it is only in memory.
    path: Option<PathBuf>,
    source: Source,
    directory: Directory<M>,
    pages: Vec<OnceLock<Box<[Posting]>>>,
}

impl<M> Segment<M> {
    fn new(
        file: SegmentFile,
        folder: Option<&Path>,
        source: Source,
        directory: Directory<M>,
    ) -> Self {
        Self {
            path: folder.map(|folder| folder.join(&file.name)),
            pages: directory.pages.iter().map(|_| OnceLock::new()).collect(),
            file,
            source,
            directory,
        }
    }

    pub fn open(folder: &Path, file: &SegmentFile) -> io::Result<Self>
    where
        M: DeserializeOwned,
    {
        let path = folder.join(&file.name);
        let source = if let Proof::Digest(digest) = file.proof {
            let bytes = crate::bounded::read(&path, SMALL_BYTES as u64)?;
            if Digest::of(&bytes) != digest {
                return Err(damaged());
            }
            Source::Memory(bytes)
        } else {
            crate::bounded::check(&path, u64::MAX)?;
            let opened = File::open(path)?;
            if Proof::of_metadata(&opened)? != file.proof {
                return Err(damaged());
            }
            Source::File(Mutex::new(opened))
        };
        let directory = postcard::from_bytes(&source.read(file.directory)?);
        let directory = directory.map_err(|_| damaged())?;
        Ok(Self::new(file.clone(), Some(folder), source, directory))
    }

    /// Whether nothing has touched its file since it was written.
    pub fn is_intact(&self) -> bool {
        let Source::File(file) = &self.source else {
            return true;
        };
        let file = file.lock().unwrap_or_else(PoisonError::into_inner);
        Proof::of_metadata(&file).is_ok_and(|proof| proof == self.file.proof)
    }

    pub fn size(&self) -> u64 {
        self.file.directory.offset + self.file.directory.length as u64
    }

    pub fn entries(&self) -> &[Entry<M>] {
        &self.directory.entries
    }

    pub fn record(&self, record: u32) -> io::Result<Vec<u8>> {
        self.read(self.entries()[record as usize].block)
    }

    /// A segment that fails a read is removed, so that nobody opens it again.
    fn read(&self, block: Block) -> io::Result<Vec<u8>> {
        let read = self.source.read(block);
        if read.is_err()
            && let Some(path) = &self.path
        {
            let _ = std::fs::remove_file(path);
        }
        read
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// It is read anew each time.
    pub fn read_page(&self, number: usize) -> io::Result<Box<[Posting]>> {
        decode_page(&self.read(self.directory.pages[number])?).ok_or_else(damaged)
    }

    /// The postings of one key, in the order of the records.
    pub fn postings(&self, key: u64) -> io::Result<&[Posting]> {
        let number = page_of(key, self.pages.len());
        let Some(cached) = self.pages.get(number) else {
            return Ok(&[]);
        };
        let page = match cached.get() {
            Some(page) => page,
            None => {
                let page = self.read_page(number)?;
                cached.get_or_init(|| page)
            }
        };
        let rest = &page[page.partition_point(|posting| posting.key < key)..];
        let count = rest.iter().take_while(|posting| posting.key == key).count();
        Ok(&rest[..count])
    }
}

/// Which of so many pages has a key.
pub fn page_of(key: u64, page_count: usize) -> usize {
    ((u128::from(key) * page_count as u128) >> 64) as usize
}

/// Makes a segment of records that are added in the order of their paths.
pub struct Writer<'a, M> {
    /// Where the segment goes, with what its name starts with. Without that it stays in memory.
    place: Option<(&'a Path, &'a str)>,
    /// Removed again if the segment is not finished.
    file: Option<tempfile::NamedTempFile>,
    buffer: Vec<u8>,
    length: u64,
    entries: Vec<Entry<M>>,
    postings: Vec<Posting>,
}

impl<'a, M: Serialize> Writer<'a, M> {
    pub fn new(place: Option<(&'a Path, &'a str)>) -> Self {
        Self {
            place,
            file: None,
            buffer: Vec::new(),
            length: 0,
            entries: Vec::new(),
            postings: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns the record's number.
    pub fn add(&mut self, record: Record<M>) -> io::Result<u32> {
        debug_assert!(
            self.entries
                .last()
                .is_none_or(|last| last.path < record.path)
        );
        let number = self.entries.len() as u32;
        let block = self.put(&record.bytes)?;
        self.entries.push(Entry {
            path: record.path,
            summary: record.summary,
            block,
        });
        for (key, value) in record.postings {
            self.post(Posting {
                key,
                record: number,
                value,
            });
        }
        Ok(number)
    }

    pub fn post(&mut self, posting: Posting) {
        self.postings.push(posting);
    }

    fn put(&mut self, bytes: &[u8]) -> io::Result<Block> {
        let block = Block {
            offset: self.length,
            length: bytes.len(),
            checksum: checksum(bytes),
        };
        self.length += bytes.len() as u64;
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() > SMALL_BYTES && self.flush()? {
            self.buffer.clear();
        }
        Ok(block)
    }

    /// Writes the buffer to the file, and says whether there is one.
    fn flush(&mut self) -> io::Result<bool> {
        let Some((folder, prefix)) = self.place else {
            return Ok(false);
        };
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let mut name = tempfile::Builder::new();
                name.prefix(prefix).rand_bytes(10).suffix(EXTENSION);
                // Made by hand so that it gets the usual permissions, not a temporary file's.
                let created = name.make_in(folder, |path| File::create_new(path))?;
                self.file.insert(created)
            }
        };
        file.write_all(&self.buffer)?;
        Ok(true)
    }

    pub fn finish(mut self) -> io::Result<Segment<M>> {
        let pages = self.put_index()?;
        let directory = Directory {
            entries: std::mem::take(&mut self.entries),
            pages,
        };
        let encoded = postcard::to_stdvec(&directory).map_err(io::Error::other)?;
        let directory_block = self.put(&encoded)?;
        let is_small = self.file.is_none();
        self.flush()?;

        let mut name = String::new();
        let mut large = None;
        if let Some(written) = self.file {
            if !is_small {
                crate::atomic::sync(written.as_file())?;
            }
            let (file, path) = written.keep()?;
            name = path.file_name().unwrap_or_default().display().to_string();
            if !is_small {
                // Windows may set its times once more when it is closed.
                drop(file);
                large = Some(File::open(path)?);
            }
        }
        let (proof, source) = match large {
            Some(file) => (Proof::of_metadata(&file)?, Source::File(Mutex::new(file))),
            None => (
                Proof::Digest(Digest::of(&self.buffer)),
                Source::Memory(self.buffer),
            ),
        };
        let file = SegmentFile {
            name,
            directory: directory_block,
            proof,
        };
        let folder = self.place.map(|(folder, _)| folder);
        Ok(Segment::new(file, folder, source, directory))
    }

    fn put_index(&mut self) -> io::Result<Vec<Block>> {
        let mut postings = std::mem::take(&mut self.postings);
        postings.par_sort_unstable();
        let page_count = postings.len().div_ceil(PAGE_POSTINGS);
        let mut rest = &postings[..];
        let mut pages = Vec::with_capacity(page_count);
        for number in 0..page_count {
            let is_in_page = |posting: &&Posting| page_of(posting.key, page_count) == number;
            let (page, later) = rest.split_at(rest.iter().take_while(is_in_page).count());
            pages.push(page);
            rest = later;
        }
        let mut blocks = Vec::with_capacity(page_count);
        for batch in pages.chunks(PAGE_BATCH) {
            let encoded: Vec<_> = batch.par_iter().map(|page| encode_page(page)).collect();
            for bytes in encoded {
                blocks.push(self.put(&bytes)?);
            }
        }
        Ok(blocks)
    }
}
