//! Runs programs one by one, and prints each one's milliseconds of wall and CPU time, peak kilobytes and wait status.
//!
//! Each line of stdin is a job: the file to read, the file to write, the program and its arguments, between tabs.
//! Node cannot do this itself: its own spawn takes longer than a hook, and a child inherits its peak memory.

#[cfg(unix)]
fn main() -> std::io::Result<()> {
    use std::fs::File;
    use std::io::{Error, stdin};
    use std::process::Command;
    use std::time::Instant;

    for line in stdin().lines() {
        let line = line?;
        let [input, output, program, args @ ..] = &line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(Error::other(format!("not a job: {line}")));
        };
        let mut command = Command::new(program);
        command.args(args).stdin(File::open(input)?).stdout(File::create(output)?);
        let started = Instant::now();
        let (status, usage) = wait(command.spawn()?.id())?;
        let wall = started.elapsed().as_secs_f64() * 1e3;
        let millis = |time: libc::timeval| time.tv_sec as f64 * 1e3 + time.tv_usec as f64 / 1e3;
        let kilobytes = usage.ru_maxrss / if cfg!(target_os = "macos") { 1024 } else { 1 };
        println!("{wall} {} {kilobytes} {status}", millis(usage.ru_utime) + millis(usage.ru_stime));
    }
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "std does not give a child's resource usage")]
fn wait(process: u32) -> std::io::Result<(libc::c_int, libc::rusage)> {
    let mut status = 0;
    // SAFETY: all zeros is a valid `rusage`, and both pointers are to live locals.
    let (waited, usage) = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        (libc::wait4(process.cast_signed(), &mut status, 0, &mut usage), usage)
    };
    if waited < 0 { Err(std::io::Error::last_os_error()) } else { Ok((status, usage)) }
}

#[cfg(not(unix))]
fn main() -> std::io::Result<()> {
    Err(std::io::Error::other("the benchmarks need Linux or macOS"))
}
