//! Whether a process that a test has started is still there.

/// A zombie counts.
#[cfg(unix)]
pub fn exists(pid: impl std::fmt::Display) -> bool {
    let mut kill = std::process::Command::new("sh");
    crate::run(kill.args(["-c", &format!("kill -0 {pid}")])).code == Some(0)
}

/// One that has ended does not count, even while a handle to it is open.
#[cfg(windows)]
#[expect(unsafe_code, reason = "std cannot ask about a process by its id")]
pub fn exists(pid: impl std::fmt::Display) -> bool {
    use windows_sys::Win32::Foundation::{CloseHandle, WAIT_TIMEOUT};
    use windows_sys::Win32::System::Threading::{
        OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject,
    };

    let pid = pid.to_string().parse().expect("an id is a number");
    // SAFETY: no call takes a pointer, and the handle is used only until it is closed.
    unsafe {
        let process = OpenProcess(PROCESS_SYNCHRONIZE, 0, pid);
        if process.is_null() {
            return false;
        }
        let is_running = WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
        CloseHandle(process);
        is_running
    }
}
