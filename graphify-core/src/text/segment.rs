//! Inverts documents, and writes them as one of tantivy's segments.
//!
//! Tantivy's own writer hashes every occurrence of every term. Here an identifier is hashed once for all its terms,
//! which are numbers from then on, and a counting sort inverts them. Tantivy encodes, commits and merges the result.

use std::ops::Range;

use tantivy::columnar::ColumnarWriter;
use tantivy::directory::TerminatingWrite;
use tantivy::fieldnorm::{FieldNormReader, FieldNormsSerializer};
use tantivy::index::SegmentComponent;
use tantivy::postings::{FieldSerializer, InvertedIndexSerializer};
use tantivy::schema::Field;
use tantivy::store::StoreWriter;
use tantivy::{DocId, IndexWriter, Segment};

use super::schema::{BODY, Document, TRAITS_COLUMN, VERSION};
use super::terms::{TermId, Vocabulary};

/// These keep a draft under about 60 MB.
const MAX_POSTINGS: usize = 2 << 20;
const MAX_IDENTIFIERS: usize = 1 << 18;

const FIELD_COUNT: usize = BODY.field_id() as usize + 1;

/// A segment that is still in memory.
#[derive(Default)]
pub struct Draft {
    vocabulary: Vocabulary,
    fields: [Words; FIELD_COUNT],
    /// For each term, its place in the postings of the field that had it last.
    places: Vec<u32>,
    traits: Vec<u64>,
    /// The version of each file, with its documents.
    versions: Vec<(String, Range<DocId>)>,
}

/// One field of every document.
#[derive(Default)]
struct Words {
    /// The terms of each document with their counts, one document after another.
    postings: Vec<(TermId, u32)>,
    /// Where each document's postings end.
    ends: Vec<u32>,
    /// Each document's number of terms, in tantivy's code of one byte.
    lengths: Vec<u8>,
    total_length: u64,
}

impl Draft {
    pub fn add(&mut self, document: &Document<'_>) {
        for (field, text) in document.heads.iter().enumerate() {
            self.add_field(field, &[text]);
        }
        self.add_field(FIELD_COUNT - 1, document.body);
        self.traits.push(document.traits.pack());
    }

    fn add_field(&mut self, field: usize, lines: &[&str]) {
        let words = &mut self.fields[field];
        let start = words.postings.len();
        let mut length = 0;
        let mut count = |term: TermId| {
            length += 1;
            if self.places.len() <= term as usize {
                self.places.resize(2 * term as usize + 1, 0);
            }
            let place = &mut self.places[term as usize];
            match words.postings.get_mut(*place as usize) {
                Some((own, count)) if *place as usize >= start && *own == term => *count += 1,
                _ => {
                    *place = words.postings.len() as u32;
                    words.postings.push((term, 1));
                }
            }
        };
        for line in lines {
            self.vocabulary.read(line, &mut count);
        }
        words.ends.push(words.postings.len() as u32);
        words.lengths.push(FieldNormReader::fieldnorm_to_id(length));
        words.total_length += u64::from(length);
    }

    /// Gives a version to the documents since the last file. A file that has none gets an empty one to carry it.
    pub fn close_file(&mut self, version: String) {
        let start = self.versions.last().map_or(0, |(_, docs)| docs.end);
        if self.traits.len() == start as usize {
            (0..FIELD_COUNT).for_each(|field| self.add_field(field, &[]));
            self.traits.push(0);
        }
        self.versions
            .push((version, start..self.traits.len() as DocId));
    }

    pub fn is_full(&self) -> bool {
        let postings: usize = self.fields.iter().map(|words| words.postings.len()).sum();
        postings > MAX_POSTINGS || self.vocabulary.size() > MAX_IDENTIFIERS
    }

    /// Adds it to the writer's next commit.
    pub fn write(mut self, writer: &IndexWriter) -> tantivy::Result<()> {
        if self.traits.is_empty() {
            return Ok(());
        }
        let segment = writer
            .new_segment()
            .with_max_doc(self.traits.len() as DocId);
        self.write_columns(&segment)?;

        let terms = self.vocabulary.into_sorted();
        let mut index = InvertedIndexSerializer::open(&segment)?;
        for (words, field) in self.fields.into_iter().zip(0..) {
            let field = index.new_field(Field::from_field_id(field), words.total_length, None)?;
            words.write(&terms, field)?;
        }
        self.versions.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let mut field = index.new_field(VERSION, self.traits.len() as u64, None)?;
        for (version, docs) in self.versions {
            field.new_term(version.as_bytes(), docs.len() as u32, false)?;
            docs.for_each(|doc| field.write_doc(doc, 1, &[]));
            field.close_term()?;
        }
        field.close()?;
        index.close()?;
        writer.add_segment(segment.meta().clone())
    }

    /// Writes the parts that have one value for each document.
    fn write_columns(&self, segment: &Segment) -> tantivy::Result<()> {
        let file = segment.open_write(SegmentComponent::FieldNorms)?;
        let mut lengths = FieldNormsSerializer::from_write(file)?;
        for (words, field) in self.fields.iter().zip(0..) {
            lengths.serialize_field(Field::from_field_id(field), &words.lengths)?;
        }
        lengths.close()?;

        let mut columns = ColumnarWriter::default();
        columns.record_column_type(TRAITS_COLUMN, tantivy::columnar::ColumnType::U64, false);
        for (&traits, doc) in self.traits.iter().zip(0..) {
            columns.record_numerical(doc, TRAITS_COLUMN, traits);
        }
        let mut file = segment.open_write(SegmentComponent::FastFields)?;
        columns.serialize(self.traits.len() as DocId, None, &mut file)?;
        file.terminate()?;

        // Nothing is stored, but a merge expects a record for each document.
        let settings = segment.index().settings();
        let file = segment.open_write(SegmentComponent::Store)?;
        let block_size = settings.docstore_blocksize;
        let mut store = StoreWriter::new(file, settings.docstore_compression, block_size, false)?;
        for _ in &self.traits {
            store.store_bytes(EMPTY_RECORD)?;
        }
        Ok(store.close()?)
    }
}

/// A stored document's number of fields, which is 0, as tantivy encodes it.
const EMPTY_RECORD: &[u8] = &[0x80];

impl Words {
    fn write(
        self,
        terms: &[(String, TermId)],
        mut field: FieldSerializer<'_>,
    ) -> std::io::Result<()> {
        let mut starts = vec![0_u32; terms.len() + 1];
        for &(term, _) in &self.postings {
            starts[term as usize + 1] += 1;
        }
        for term in 0..terms.len() {
            starts[term + 1] += starts[term];
        }
        let mut inverted = vec![(0, 0); self.postings.len()];
        let mut next = starts.clone();
        let mut start = 0;
        for (&end, doc) in self.ends.iter().zip(0..) {
            for &(term, count) in &self.postings[start..end as usize] {
                let place = &mut next[term as usize];
                inverted[*place as usize] = (doc, count);
                *place += 1;
            }
            start = end as usize;
        }
        for (text, term) in terms {
            let term = *term as usize;
            let holders = &inverted[starts[term] as usize..starts[term + 1] as usize];
            if holders.is_empty() {
                continue;
            }
            field.new_term(text.as_bytes(), holders.len() as u32, true)?;
            for &(doc, count) in holders {
                field.write_doc(doc, count, &[]);
            }
            field.close_term()?;
        }
        field.close()
    }
}
