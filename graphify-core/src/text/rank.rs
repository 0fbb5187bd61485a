//! Scores passages against weighted terms, with BM25F.
//!
//! For one term, its counts in a passage's fields are scaled by each field's weight and length, added up, and
//! only then saturated. So a word in the name and again in the body counts as strong evidence once, and a passage
//! has to match more of the question to rise further. The constants were fitted to issues and commit subjects
//! of nine projects; `benches/search` measures a change to them.

use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::Field;

use super::reader::{PassageId, Reader};
use super::schema::{BODY, Class, NAME, OWNER, PATH, SUMMARY, Traits};

/// Each field with its weight, and with how much its length counts against it.
const FIELDS: [(Field, f32, f32); 5] = [
    (NAME, 4.0, 0.5),
    (OWNER, 5.0, 0.5),
    (PATH, 6.0, 0.5),
    (SUMMARY, 0.7, 0.5),
    (BODY, 1.0, 0.6),
];
/// The weighted count at which a term gives half of what it can.
const SATURATION: f32 = 2.0;
/// Below 1, since the rarest words of a report are often its author's own.
const RARITY_EXPONENT: f32 = 0.85;
/// What a function gains from the best passage of its file.
const FILE_SHARE: f32 = 0.3;
const LENGTH_EXPONENT: f32 = 0.15;

/// A term to look for.
pub struct Wanted {
    pub term: String,
    pub weight: f32,
    /// Whether the question has this word itself, and it was not derived from others.
    pub is_asked: bool,
}

/// Which passages to prefer, whatever their words.
#[derive(Clone, Copy)]
pub struct Preferences {
    /// A change is likelier to be in a long function. The answer to "where is" is not.
    pub long_functions: bool,
    pub tests: bool,
    /// Examples, documents and config rank as high as product code.
    pub everything: bool,
    /// Only how many of the terms a passage has counts, as when it is to hold a whole phrase.
    pub whole_phrase: bool,
}

pub struct Ranked<'r> {
    pub path: &'r str,
    /// Its place among the passages of its file.
    pub position: usize,
    pub score: f32,
    /// The share of the question's words that it has, each weighted by its rarity.
    pub coverage: f32,
}

pub struct Ranking<'r> {
    pub best: Vec<Ranked<'r>>,
    /// What each of the wanted terms is worth; 0 if no passage has it.
    pub worth: Vec<f32>,
}

/// The `limit` best passages.
pub fn rank<'r>(
    reader: &'r Reader,
    wanted: &[Wanted],
    preferences: Preferences,
    limit: usize,
) -> tantivy::Result<Ranking<'r>> {
    let size = reader.passage_count();
    let scales = field_scales(reader)?;
    let mut counts = Sparse::new(size);
    let mut scores = Sparse::new(size);
    let mut covered = vec![0.0; size];
    let mut whole = 0.0;
    let mut worth = Vec::with_capacity(wanted.len());
    for wanted in wanted {
        for segment in &reader.segments {
            for ((field, ..), scale) in FIELDS.into_iter().zip(&scales) {
                let lengths = &segment.lengths[field.field_id() as usize];
                reader.postings(segment, field, &wanted.term, |doc, frequency| {
                    let scale = scale[usize::from(lengths.fieldnorm_id(doc))];
                    counts.add(segment.base + doc, frequency as f32 * scale);
                })?;
            }
        }
        let holders = counts.touched.len() as f32;
        let rarity = (1.0 + (size as f32 - holders + 0.5) / (holders + 0.5)).ln();
        let value = wanted.weight * rarity.powf(RARITY_EXPONENT);
        worth.push(if holders > 0.0 { value } else { 0.0 });
        if wanted.is_asked {
            whole += value;
        }
        for (passage, count) in counts.drain() {
            scores.add(passage, value * count / (count + SATURATION));
            covered[passage as usize] += value;
        }
    }

    let mut scored = Vec::new();
    let mut best_in_file = vec![0.0_f32; reader.files().len()];
    for (passage, score) in scores.drain() {
        let traits = reader.traits(passage);
        let mut score = score * prior(traits, preferences);
        if preferences.whole_phrase {
            // The score only breaks ties. Documents quote messages, but produce none.
            let share = if traits.class == Class::Prose {
                0.0
            } else if traits.is_test {
                0.8
            } else {
                1.0
            };
            score = share * covered[passage as usize] + score / 100.0;
        }
        let best = &mut best_in_file[reader.file_of(passage)];
        *best = best.max(score);
        scored.push((score, passage, traits));
    }
    for (score, passage, traits) in &mut scored {
        if traits.class == Class::Function && preferences.long_functions {
            *score += FILE_SHARE * best_in_file[reader.file_of(*passage)];
        }
    }
    // Ties go by place, so that the order does not depend on how the index was written.
    let order = |a: &(f32, PassageId, Traits), b: &(f32, PassageId, Traits)| {
        let place = |&(_, passage, traits): &(f32, PassageId, Traits)| {
            (reader.path_of(passage), traits.position)
        };
        b.0.total_cmp(&a.0).then_with(|| place(a).cmp(&place(b)))
    };
    if scored.len() > limit {
        scored.select_nth_unstable_by(limit, order);
        scored.truncate(limit);
    }
    scored.sort_unstable_by(order);
    let ranked = |(score, passage, traits): (f32, PassageId, Traits)| Ranked {
        path: reader.path_of(passage),
        position: traits.position as usize,
        score,
        coverage: (covered[passage as usize] / whole).min(1.0),
    };
    let best = scored.into_iter().map(ranked).collect();
    Ok(Ranking { best, worth })
}

fn prior(traits: Traits, preferences: Preferences) -> f32 {
    let kind = match traits.class {
        Class::Function if preferences.long_functions => {
            let lines = f32::from(traits.code_lines.min(200));
            (lines / 10.0 + 0.1).powf(LENGTH_EXPONENT)
        }
        Class::Function => 1.0,
        _ if preferences.everything => 1.0,
        Class::Type if preferences.long_functions => 0.65,
        Class::Type => 0.9,
        Class::OtherCode => 0.6,
        Class::Config => 0.45,
        Class::Prose => 0.35,
    };
    let place = if preferences.everything {
        1.0
    } else if traits.is_test && !preferences.tests {
        0.25
    } else if traits.is_auxiliary && traits.class != Class::Prose {
        0.4
    } else {
        1.0
    };
    kind * place
}

/// For each field, what one occurrence counts at each of the 256 lengths that the index tells apart.
fn field_scales(reader: &Reader) -> tantivy::Result<Vec<[f32; 256]>> {
    let mut scales = Vec::new();
    for (field, weight, length_share) in FIELDS {
        let mut tokens = 0;
        for segment in &reader.segments {
            tokens += segment.reader.inverted_index(field)?.total_num_tokens();
        }
        let average = tokens.max(1) as f32 / reader.passage_count().max(1) as f32;
        scales.push(std::array::from_fn(|id| {
            let length = FieldNormReader::id_to_fieldnorm(id as u8) as f32;
            weight / (1.0 - length_share + length_share * length / average)
        }));
    }
    Ok(scales)
}

/// A number for each passage, of which few are set.
struct Sparse {
    values: Vec<f32>,
    touched: Vec<PassageId>,
}

impl Sparse {
    fn new(size: usize) -> Self {
        Self {
            values: vec![0.0; size],
            touched: Vec::new(),
        }
    }

    fn add(&mut self, passage: PassageId, amount: f32) {
        let value = &mut self.values[passage as usize];
        if *value == 0.0 {
            self.touched.push(passage);
        }
        *value += amount;
    }

    fn drain(&mut self) -> impl Iterator<Item = (PassageId, f32)> {
        let take =
            |passage: PassageId| (passage, std::mem::take(&mut self.values[passage as usize]));
        self.touched.drain(..).map(take)
    }
}
