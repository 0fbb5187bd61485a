//! One commit of the index: which files it holds, and which of them have some terms.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use tantivy::columnar::Column;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, Index, ReloadPolicy, Searcher, SegmentReader, Term};

use super::schema::{BODY, TRAITS_COLUMN, Traits, VERSION, Version};

/// A passage's number, counted through all segments.
pub type PassageId = u32;

/// Marks a passage of a file's earlier version, which stays in its segment until a merge.
const DELETED: u32 = u32::MAX;

pub struct Segment {
    pub reader: SegmentReader,
    /// The id of its first passage.
    pub base: PassageId,
    /// The lengths of its passages in each field of words.
    pub lengths: Vec<FieldNormReader>,
    traits: Column<u64>,
}

/// A view of the index that later commits leave alone.
pub struct Reader {
    pub segments: Vec<Segment>,
    files: Vec<(Box<str>, Version)>,
    positions: FxHashMap<Box<str>, u32>,
    /// For each passage, its file's position in `files`.
    file_of: Vec<u32>,
    /// For each file, how many passages it has.
    sizes: Vec<u32>,
    /// The packed traits of every passage. Only ranking needs them.
    traits: OnceLock<Vec<u64>>,
}

impl Reader {
    pub fn open(index: &Index) -> tantivy::Result<Self> {
        let builder = index.reader_builder().reload_policy(ReloadPolicy::Manual);
        let searcher: Searcher = builder.try_into()?.searcher();
        let mut reader = Self {
            segments: Vec::new(),
            files: Vec::new(),
            positions: FxHashMap::default(),
            file_of: Vec::new(),
            sizes: Vec::new(),
            traits: OnceLock::new(),
        };
        for segment in searcher.segment_readers() {
            reader.add_segment(segment)?;
        }
        Ok(reader)
    }

    fn add_segment(&mut self, segment: &SegmentReader) -> tantivy::Result<()> {
        let base = self.file_of.len();
        self.file_of
            .resize(base + segment.max_doc() as usize, DELETED);
        let versions = segment.inverted_index(VERSION)?;
        let mut terms = versions.terms().stream()?;
        let mut postings = tantivy::postings::BlockSegmentPostings::empty();
        while let Some((term, info)) = terms.next() {
            let Some((path, version)) = Version::parse(term) else {
                continue;
            };
            versions.reset_block_postings_from_terminfo(info, &mut postings)?;
            // A file's passages are deleted together.
            if postings
                .docs()
                .first()
                .is_none_or(|&doc| segment.is_deleted(doc))
            {
                continue;
            }
            let next = self.files.len() as u32;
            let file = *self.positions.entry(path.into()).or_insert(next);
            if file == next {
                self.files.push((path.into(), version));
                self.sizes.push(info.doc_freq);
            }
            while !postings.docs().is_empty() {
                for &doc in postings.docs() {
                    self.file_of[base + doc as usize] = file;
                }
                postings.advance();
            }
        }
        let fields = (0..=BODY.field_id()).map(Field::from_field_id);
        let lengths = fields.map(|field| segment.get_fieldnorms_reader(field));
        self.segments.push(Segment {
            lengths: lengths.collect::<Result<_, _>>()?,
            reader: segment.clone(),
            base: base as PassageId,
            traits: segment.fast_fields().u64(TRAITS_COLUMN)?,
        });
        Ok(())
    }

    /// One more than the highest passage id.
    pub fn passage_count(&self) -> usize {
        self.file_of.len()
    }

    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, Version)> {
        self.files.iter().map(|(path, version)| (&**path, *version))
    }

    /// A file's position in [`Self::files`], and its version.
    pub fn file(&self, path: &str) -> Option<(usize, Version)> {
        let position = *self.positions.get(path)? as usize;
        Some((position, self.files[position].1))
    }

    /// The position of a live passage's file in [`Self::files`].
    pub fn file_of(&self, passage: PassageId) -> usize {
        self.file_of[passage as usize] as usize
    }

    pub fn path_of(&self, passage: PassageId) -> &str {
        &self.files[self.file_of(passage)].0
    }

    /// How many passages the file at a position has.
    pub fn size_of(&self, file: usize) -> u32 {
        self.sizes[file]
    }

    pub fn traits(&self, passage: PassageId) -> Traits {
        let all = self.traits.get_or_init(|| {
            let mut all = vec![0; self.passage_count()];
            for segment in &self.segments {
                let own = &mut all[segment.base as usize..][..segment.reader.max_doc() as usize];
                segment.traits.values.get_range(0, own);
            }
            all
        });
        Traits::unpack(all[passage as usize])
    }

    /// Calls `each` with every live document of a segment that has a term in a field, and how often it has.
    pub fn postings(
        &self,
        segment: &Segment,
        field: Field,
        term: &str,
        mut each: impl FnMut(DocId, u32),
    ) -> tantivy::Result<()> {
        let term = Term::from_field_text(field, term);
        let index = segment.reader.inverted_index(field)?;
        let Some(mut block) = index.read_block_postings(&term, IndexRecordOption::WithFreqs)?
        else {
            return Ok(());
        };
        while !block.docs().is_empty() {
            for (&doc, &frequency) in block.docs().iter().zip(block.freqs()) {
                if self.file_of[(segment.base + doc) as usize] != DELETED {
                    each(doc, frequency);
                }
            }
            block.advance();
        }
        Ok(())
    }

    /// For each of [`Self::files`], whether its text has all of `terms`.
    pub fn files_with(&self, terms: &[String]) -> tantivy::Result<Vec<bool>> {
        let mut counts = vec![0; self.files.len()];
        for (earlier, term) in terms.iter().enumerate() {
            for segment in &self.segments {
                self.postings(segment, BODY, term, |doc, _| {
                    let count = &mut counts[self.file_of(segment.base + doc)];
                    if *count == earlier {
                        *count += 1;
                    }
                })?;
            }
        }
        Ok(counts
            .into_iter()
            .map(|count| count == terms.len())
            .collect())
    }
}
