//! A `git.exe` for wine that runs the host's git, with which the tests make their repositories.
//!
//! Wine's pipes do not reach a Linux program, so input and output go through files.

use std::ffi::{CString, c_char, c_int};
use std::{env, fs, io, process, ptr};

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn __wine_unix_spawnvp(arguments: *const *const c_char, wait: c_int) -> c_int;
}

const SCRIPT: &str = r#"cd "$1" && out=$2 && shift 2 && exec env "$@" <"$out.0" >"$out.1" 2>"$out.2""#;

/// Drive Z: is the host's root. Any other text stays as it is.
fn for_host(text: &str) -> String {
    if let Some(path) = text.strip_prefix("file://") {
        return format!("file://{}", for_host(path));
    }
    match text.trim_start_matches(r"\\?\").strip_prefix("Z:") {
        Some(path) => path.replace('\\', "/"),
        None => text.into(),
    }
}

fn main() -> io::Result<()> {
    let folder = for_host(&env::current_dir()?.to_string_lossy());
    let output = format!("/tmp/wine-git-{}-{}", process::id(), std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos());
    let mut words = Vec::from(["/bin/sh", "-c", SCRIPT, "sh", &folder, &output].map(String::from));
    words.push("PATH=/usr/local/bin:/usr/bin:/bin".into());
    for (name, value) in env::vars().filter(|(name, _)| name.starts_with("GIT_")) {
        words.push(format!("{name}={}", for_host(&value)));
    }
    words.push("git".into());
    words.extend(env::args().skip(1).map(|argument| for_host(&argument)));

    let mut input = fs::File::create(format!("Z:{output}.0"))?;
    if words.iter().any(|word| word == "cat-file") {
        io::copy(&mut io::stdin(), &mut input)?;
    }
    drop(input);

    let words = words.into_iter().map(CString::new).collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([ptr::null()]).collect();
    // SAFETY: the list ends with a null pointer, and its strings outlive the call.
    let code = unsafe { __wine_unix_spawnvp(pointers.as_ptr(), 1) };

    fs::remove_file(format!("Z:{output}.0"))?;
    hand_on(&format!("Z:{output}.1"), io::stdout())?;
    hand_on(&format!("Z:{output}.2"), io::stderr())?;
    process::exit(code)
}

fn hand_on(file: &str, mut stream: impl io::Write) -> io::Result<()> {
    let bytes = fs::read(file)?;
    fs::remove_file(file)?;
    stream.write_all(&bytes)?;
    stream.flush()
}
