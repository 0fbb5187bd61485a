//! Which modules come from outside the project.

use crate::index::facts::Ecosystem;
use crate::index::layout::Layout;

const STANDARD: &str = "__future__ _thread abc aifc annotationlib antigravity argparse array ast \
    asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect builtins bz2 cProfile \
    calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall \
    compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes \
    curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings \
    ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools \
    gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http \
    idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 \
    linecache locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib \
    msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator \
    optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib \
    posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat \
    queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select \
    selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd \
    sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct \
    subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios \
    textwrap this threading time timeit tkinter token tokenize tomllib trace traceback \
    tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv \
    warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile \
    zipimport zlib zoneinfo";

/// Whether a module is of the standard library, or of a distribution that a manifest names.
pub fn is_dependency(layout: &Layout, module: &str) -> bool {
    let top = module.split('.').next().unwrap_or_default();
    if top.is_empty() {
        return false;
    }
    STANDARD.split(' ').any(|standard| standard == top)
        || layout
            .dependencies(Ecosystem::Python)
            .any(|distribution| provides(distribution, top))
}

/// A distribution is mostly named after its module, as `PyYAML` and `python-dateutil` are.
fn provides(distribution: &str, module: &str) -> bool {
    let distribution = distribution.to_lowercase().replace(['-', '.'], "_");
    let module = module.to_lowercase();
    let is_module = |name: &str| name == module || name.strip_prefix("py") == Some(&module);
    is_module(&distribution) || distribution.split('_').any(is_module)
}
