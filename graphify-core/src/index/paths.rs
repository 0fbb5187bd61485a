//! Paths from the project's root, with `/` between their segments.

use std::ops::Range;

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `folder` and each folder above it, the root last.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| match *folder {
        "" => None,
        inner => Some(folder_of(inner)),
    })
}

/// `relative` seen from `folder`, or `None` if that leaves the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = folder.to_owned();
    for segment in relative.split('/') {
        match segment {
            "" | "." => {}
            ".." if path.is_empty() => return None,
            ".." => path.truncate(folder_of(&path).len()),
            _ if path.is_empty() => path.push_str(segment),
            _ => path.extend(["/", segment]),
        }
    }
    Some(path)
}

/// Grows with the number of folders that two files share, and is largest if they are side by side.
pub fn closeness(a: &str, b: &str) -> usize {
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let folders = a.as_bytes()[..shared]
        .iter()
        .filter(|&&byte| byte == b'/')
        .count();
    let goes_deeper = |path: &str| path.as_bytes()[shared..].contains(&b'/');
    folders + usize::from(!goes_deeper(a) && !goes_deeper(b))
}

/// The items that are `folder` or below it. They must be in the order of the files in them.
pub fn within<T>(sorted: &[T], path: impl Fn(&T) -> &str, folder: &str) -> Range<usize> {
    if folder.is_empty() {
        return 0..sorted.len();
    }
    let order = |item: &T| {
        path(item)
            .bytes()
            .chain([b'/'])
            .take(folder.len() + 1)
            .cmp(folder.bytes().chain([b'/']))
    };
    sorted.partition_point(|item| order(item).is_lt())
        ..sorted.partition_point(|item| order(item).is_le())
}

/// Sorted paths, those that share the most folders with the file `near` first.
pub fn nearest_first<'a>(sorted: &'a [Box<str>], near: &str) -> impl Iterator<Item = &'a str> {
    let mut inner: Option<Range<usize>> = None;
    let rings = ancestors(folder_of(near)).flat_map(move |folder| {
        let outer = within(sorted, |path| path, folder);
        let seen = inner
            .replace(outer.clone())
            .unwrap_or(outer.start..outer.start);
        (outer.start..seen.start).chain(seen.end..outer.end)
    });
    rings.map(|position| &*sorted[position])
}
