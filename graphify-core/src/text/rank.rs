//! Scores passages against weighted terms, from the index alone.
//!
//! The base is BM25F. For one term, its counts in a passage's fields are scaled by each field's weight and length,
//! added up, and only then saturated. A term's rarity is counted in files, since one file repeats its own words.
//!
//! Other signs then multiply that score, each by `exp(weight * sign / trust)`. The weights are those of a softmax
//! regression over issues and commit messages of twenty projects. `benches/search` measures a change to them.

use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::Field;

use super::reader::{PassageId, Reader};
use super::schema::{BODY, Class, NAME, OWNER, PATH, Role, SUMMARY, Traits};

/// Each field with its weight, and with how much its length counts against it.
const FIELDS: [(Field, f32, f32); 5] = [
    (NAME, 1.6, 0.47),
    (OWNER, 5.0, 0.41),
    (PATH, 3.8, 0.55),
    (SUMMARY, 0.35, 0.5),
    (BODY, 0.43, 0.7),
];
/// Below 1, since the rarest words of a report are often its author's own.
const RARITY_EXPONENT: f32 = 0.8;
/// What an occurrence of a term's translation counts.
const TRANSLATED: f32 = 0.6;

/// The passage has many of the terms, however long it is.
const COVERAGE: f32 = 2.3;
/// Its file has many of the terms, and in several passages.
const FILE_COVERAGE: f32 = 2.35;
/// A large file has many terms by chance. This is for the logarithm of its number of passages.
const FILE_SIZE: f32 = -0.37;
/// A type of its file matches, or the text at the file's top.
const FILE_TOPIC: f32 = 1.25;
/// A change is likelier to be in a long function. This is for the logarithm of its lines.
const LENGTH: f32 = 0.74;
/// The lines that anything but a function is taken to have.
const USUAL_LINES: f32 = 12.0;

/// A term to look for.
pub struct Wanted {
    pub term: String,
    /// Terms of another language that count as occurrences of this one.
    pub translations: Vec<String>,
    pub weight: f32,
    /// Whether the question has this word itself, and it was not derived from others.
    pub is_asked: bool,
}

impl Wanted {
    /// The term and its translations, each with what one occurrence counts.
    pub fn forms(&self) -> impl Iterator<Item = (&str, f32)> {
        let translations = self.translations.iter().map(|term| (&**term, TRANSLATED));
        [(&*self.term, 1.0)].into_iter().chain(translations)
    }
}

/// What a question is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It asks where something is.
    Lookup,
    /// One line that describes a fault or a change.
    Title,
    /// Several lines that do.
    Report,
}

impl Form {
    /// What some signs, already weighted, multiply a score by.
    pub fn factor(self, signs: f32) -> f32 {
        // The more words there are, the more their score is trusted.
        let trust = match self {
            Self::Lookup => 4.0,
            Self::Title => 2.75,
            Self::Report => 4.0,
        };
        (signs / trust).exp()
    }
}

/// Which passages to prefer, whatever their words.
#[derive(Clone, Copy)]
pub struct Preferences {
    pub form: Form,
    pub tests: bool,
    /// Examples, documents and config rank as high as product code.
    pub everything: bool,
}

pub struct Ranked<'r> {
    pub path: &'r str,
    pub traits: Traits,
    pub score: f32,
    /// The score of its words alone.
    pub word_score: f32,
    /// The share of the question's words that it has.
    pub coverage: f32,
}

pub struct Ranking<'r> {
    pub best: Vec<Ranked<'r>>,
    /// What each of the wanted terms is worth; 0 if no passage has it.
    pub worth: Vec<f32>,
}

/// What the terms give a passage.
#[derive(Clone, Copy, Default)]
struct Match {
    score: f32,
    /// The worth of the terms that it has.
    covered: f32,
}

/// What the terms give a file.
#[derive(Clone, Copy, Default)]
struct FileMatch {
    covered: f32,
    /// The best score of a passage that is no function.
    topic: f32,
}

struct Matches {
    passages: Vec<Match>,
    files: Vec<FileMatch>,
    worth: Vec<f32>,
    /// The worth of all that was asked for, whether or not the project has it.
    whole: f32,
}

fn matches(reader: &Reader, wanted: &[Wanted]) -> tantivy::Result<Matches> {
    let scales = field_scales(reader)?;
    let file_count = reader.files().len();
    let mut counts = Sparse::new(reader.passage_count());
    let mut holders = Sparse::new(file_count);
    let mut matches = Matches {
        passages: vec![Match::default(); reader.passage_count()],
        files: vec![FileMatch::default(); file_count],
        worth: Vec::with_capacity(wanted.len()),
        whole: 0.0,
    };
    for wanted in wanted {
        for segment in &reader.segments {
            for ((field, ..), scale) in FIELDS.into_iter().zip(&scales) {
                let lengths = &segment.lengths[field.field_id() as usize];
                for (term, share) in wanted.forms() {
                    reader.postings(segment, field, term, |doc, frequency| {
                        let scale = scale[usize::from(lengths.fieldnorm_id(doc))];
                        counts.add(segment.base + doc, frequency as f32 * scale * share);
                    })?;
                }
            }
        }
        for &passage in &counts.touched {
            holders.add(reader.file_of(passage) as u32, 1.0);
        }
        let is_known = !holders.touched.is_empty();
        let rarity = (file_count as f32 / (holders.touched.len() as f32 + 0.5)).ln_1p();
        let value = wanted.weight * rarity.powf(RARITY_EXPONENT);
        matches.worth.push(if is_known { value } else { 0.0 });
        if wanted.is_asked {
            matches.whole += value;
        }
        for (passage, count) in counts.drain() {
            let passage = &mut matches.passages[passage as usize];
            passage.score += value * saturated(count);
            passage.covered += value;
        }
        for (file, count) in holders.drain() {
            matches.files[file as usize].covered += value * saturated(count);
        }
    }
    Ok(matches)
}

fn saturated(count: f32) -> f32 {
    count / (count + 1.0)
}

/// The `limit` best passages.
pub fn rank<'r>(
    reader: &'r Reader,
    wanted: &[Wanted],
    preferences: Preferences,
    limit: usize,
) -> tantivy::Result<Ranking<'r>> {
    let Matches {
        passages,
        mut files,
        worth,
        whole,
    } = matches(reader, wanted)?;
    let matched = || (0..).zip(&passages).filter(|(_, found)| found.score > 0.0);

    // Each sign is a share of the most that any product code has.
    let mut most = Match::default();
    let mut most_in_file = 0.0_f32;
    for (passage, found) in matched() {
        let traits = reader.traits(passage);
        let file = &mut files[reader.file_of(passage)];
        if traits.class != Class::Function {
            file.topic = file.topic.max(found.score);
        }
        if traits.role == Role::Product && traits.class != Class::Prose {
            most.score = most.score.max(found.score);
            most.covered = most.covered.max(found.covered);
            most_in_file = most_in_file.max(file.covered);
        }
    }
    let share = |part: f32, most: f32| (part / most.max(f32::MIN_POSITIVE)).min(1.0);
    let file_signs = files.iter().enumerate().map(|(position, file)| {
        FILE_COVERAGE * share(file.covered, most_in_file)
            + FILE_TOPIC * share(file.topic, most.score)
            + FILE_SIZE * (reader.size_of(position) as f32).ln_1p()
    });
    let file_signs: Vec<_> = file_signs.collect();
    let lengths: [f32; 256] =
        std::array::from_fn(|lines| ((lines as f32 + 1.0) / USUAL_LINES).ln());

    let form = preferences.form;
    let scored = matched().map(|(passage, found)| {
        let traits = reader.traits(passage);
        let mut signs = file_signs[reader.file_of(passage)];
        signs += COVERAGE * share(found.covered, most.covered);
        if traits.class == Class::Function && form != Form::Lookup {
            signs += LENGTH * lengths[usize::from(traits.code_lines)];
        }
        let score = found.score * form.factor(signs) * prior(traits, preferences);
        (score, passage)
    });
    let ranked = |(score, passage): (f32, PassageId)| Ranked {
        path: reader.path_of(passage),
        traits: reader.traits(passage),
        score,
        word_score: passages[passage as usize].score,
        coverage: share(passages[passage as usize].covered, whole),
    };
    let best = best(reader, scored.collect(), limit).map(ranked).collect();
    Ok(Ranking { best, worth })
}

/// The `limit` passages whose text has most of `terms`, and at least the share `least`. Among equals, the
/// product's come first, and then the shortest.
pub fn holders<'r>(
    reader: &'r Reader,
    terms: &[String],
    least: f32,
    accepts: impl Fn(Traits) -> bool,
    limit: usize,
) -> tantivy::Result<Vec<Ranked<'r>>> {
    let mut counts = Sparse::new(reader.passage_count());
    for term in terms {
        for segment in &reader.segments {
            reader.postings(segment, BODY, term, |doc, _| {
                counts.add(segment.base + doc, 1.0)
            })?;
        }
    }
    let enough = least * terms.len() as f32;
    let scored = counts.touched.iter().filter_map(|&passage| {
        let count = counts.values[passage as usize];
        let traits = (count >= enough).then(|| reader.traits(passage))?;
        let standing = match traits.role {
            Role::Product => 0.8,
            Role::Auxiliary | Role::Translation => 0.4,
            // A test has the values of a message too.
            Role::Test => -count / 5.0,
        };
        let score = count + standing - f32::from(traits.code_lines) / 1000.0;
        accepts(traits).then_some((score, passage))
    });
    let ranked = |(score, passage): (f32, PassageId)| Ranked {
        path: reader.path_of(passage),
        traits: reader.traits(passage),
        score,
        word_score: score,
        coverage: counts.values[passage as usize] / terms.len() as f32,
    };
    Ok(best(reader, scored.collect(), limit).map(ranked).collect())
}

/// Ties go by place, so that the order does not depend on how the index was written.
fn best(
    reader: &Reader,
    mut scored: Vec<(f32, PassageId)>,
    limit: usize,
) -> impl Iterator<Item = (f32, PassageId)> + use<> {
    let place = |passage| (reader.path_of(passage), reader.traits(passage).position);
    let order = |a: &(f32, PassageId), b: &(f32, PassageId)| {
        b.0.total_cmp(&a.0)
            .then_with(|| place(a.1).cmp(&place(b.1)))
    };
    if scored.len() > limit {
        scored.select_nth_unstable_by(limit, order);
        scored.truncate(limit);
    }
    scored.sort_unstable_by(order);
    scored.into_iter()
}

fn prior(traits: Traits, preferences: Preferences) -> f32 {
    if preferences.everything {
        return 1.0;
    }
    let class = match traits.class {
        Class::Function => 1.0,
        Class::Type if preferences.form == Form::Lookup => 0.9,
        Class::Type => 0.65,
        Class::OtherCode => 0.55,
        Class::Config => 0.4,
        Class::Prose => 0.25,
    };
    let role = match traits.role {
        Role::Test if !preferences.tests => 0.2,
        Role::Auxiliary if traits.class != Class::Prose => 0.35,
        Role::Translation => 0.3,
        _ => 1.0,
    };
    class * role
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

/// A number for each passage or file, of which few are set.
struct Sparse {
    values: Vec<f32>,
    touched: Vec<u32>,
}

impl Sparse {
    fn new(size: usize) -> Self {
        Self {
            values: vec![0.0; size],
            touched: Vec::new(),
        }
    }

    fn add(&mut self, key: u32, amount: f32) {
        let value = &mut self.values[key as usize];
        if *value == 0.0 {
            self.touched.push(key);
        }
        *value += amount;
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> {
        let take = |key: u32| (key, std::mem::take(&mut self.values[key as usize]));
        self.touched.drain(..).map(take)
    }
}
