//! An agent runs the call when its hook hangs or crashes. This turns both into exit code 2 with a reason on stderr,
//! which every agent takes as a denial.

use std::sync::atomic::{AtomicBool, Ordering};

/// What the hook is waiting for.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Input,
    Verdict,
}

static READING: AtomicBool = AtomicBool::new(true);

/// Ends the process with a denial unless it exits, or calls this again, within `seconds`.
pub fn allow(stage: Stage, seconds: u32) {
    READING.store(stage == Stage::Input, Ordering::Relaxed);
    platform::set_deadline(seconds);
}

pub use platform::start;

fn overdue() -> &'static str {
    if READING.load(Ordering::Relaxed) {
        "dsh-guard denied this call: its input timed out, because stdin stayed open. Try the call again.\n"
    } else {
        "dsh-guard denied this call: it timed out before it had a verdict. Try again, or ask the user to run \
         `dsh-guard doctor`.\n"
    }
}

/// Signals cost a few system calls, where a thread would cost a quarter of the hook's whole time.
#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library has no signal handlers")]
mod platform {
    const CRASHED: &str = "dsh-guard denied this call: it crashed while judging it. Try a simpler call.\n";

    extern "C" fn deny(signal: libc::c_int) {
        let reason = if signal == libc::SIGALRM { super::overdue() } else { CRASHED };
        // SAFETY: both functions are async-signal-safe, and `reason` is static.
        unsafe {
            libc::write(libc::STDERR_FILENO, reason.as_ptr().cast(), reason.len());
            libc::_exit(2);
        }
    }

    /// Installs the handlers. Rust aborts on a stack overflow and when memory runs out, so `SIGABRT` covers both.
    pub fn start() {
        let handler = deny as extern "C" fn(libc::c_int) as libc::sighandler_t;
        // SAFETY: `deny` only reads an atomic and calls async-signal-safe functions.
        unsafe {
            libc::signal(libc::SIGALRM, handler);
            libc::signal(libc::SIGABRT, handler);
            // A write past the file size limit should fail like one to a full disk, not end the process.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
    }

    pub fn set_deadline(seconds: u32) {
        // SAFETY: `alarm` has no preconditions.
        unsafe { libc::alarm(seconds) };
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io::Write;
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::Duration;

    static SECONDS_LEFT: AtomicU32 = AtomicU32::new(u32::MAX);

    /// Starts the thread that counts down.
    pub fn start() {
        std::thread::spawn(|| {
            while SECONDS_LEFT.fetch_sub(1, Ordering::Relaxed) > 0 {
                std::thread::sleep(Duration::from_secs(1));
            }
            let _ = std::io::stderr().write_all(super::overdue().as_bytes());
            std::process::exit(2);
        });
    }

    pub fn set_deadline(seconds: u32) {
        SECONDS_LEFT.store(seconds, Ordering::Relaxed);
    }
}
