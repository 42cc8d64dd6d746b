//! The functions that have effects. To add one, add its name to a row.

use guard_shell::listed;

use super::Language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    Delete,
    DeleteTree,
    Move,
    Copy,
    Truncate,
    Write,
    Read,
    /// Reads this file, unless it is given another.
    ReadOr(&'static str),
    /// Opens a database, by its path or its address.
    Connect,
    Query,
    /// Reads or writes, as its second argument says.
    Open,
    ChangeMode,
    ChangeDirectory,
    Spawn,
    Evaluate,
    /// Loads data in a format that can run code.
    Unpickle,
    /// Sends if it is given data or a method, and else only fetches.
    Request,
    Send,
    Print,
    /// Takes a function by a computed name.
    Reflect,
}

/// Stands for any receiver, or none.
const ANY: &str = "*";
/// Stands for no receiver, in Perl, Ruby and PHP.
const BUILTIN: &str = "builtin";
/// Stands for no receiver, in any language.
const BARE: &str = "bare";

/// The effect, the modules that a function must come from, and the functions.
const SINKS: &[(Effect, &str, &str)] = &[
    (Effect::Print, "bare console builtin", "print pprint log puts say echo"),
    (Effect::Open, "bare io codecs fs File", "open openSync fopen"),
    (
        Effect::Read,
        ANY,
        "read_text read_bytes readFile readFileSync readTextFile readTextFileSync createReadStream file_get_contents",
    ),
    (Effect::Read, ANY, "read readlines read_csv"),
    (Effect::ReadOr(".env"), ANY, "dotenv_values"),
    (Effect::ReadOr("~/.netrc"), ANY, "netrc"),
    (Effect::Connect, "sqlite3 duckdb psycopg psycopg2 pymysql asyncpg connector", "connect"),
    (Effect::Connect, ANY, "create_engine DatabaseSync"),
    (Effect::Spawn, "os", "execute"),
    (Effect::Query, ANY, "execute executescript executemany to_sql"),
    (Effect::Unpickle, "pickle marshal dill joblib", "load loads"),
    (
        Effect::Write,
        ANY,
        "write_text write_bytes writeFile writeFileSync writeTextFile writeTextFileSync appendFile appendFileSync",
    ),
    (Effect::Write, ANY, "createWriteStream file_put_contents makedirs"),
    (Effect::Write, "File IO Bun", "write"),
    (Effect::Delete, ANY, "unlink unlinkSync"),
    (Effect::Delete, "os File", "remove delete"),
    (
        Effect::DeleteTree,
        ANY,
        "rmtree rmSync rmdirSync rm_rf rm_r remove_tree remove_entry removeSync emptyDirSync rimraf rimrafSync",
    ),
    (Effect::DeleteTree, "fs promises FileUtils Deno", "rm rm_f rmdir remove emptyDir"),
    (Effect::Move, "os shutil fs promises File FileUtils builtin", "rename renameSync replace move mv"),
    (
        Effect::Copy,
        "shutil fs promises FileUtils builtin",
        "copy copy2 copyfile copytree copyFile copyFileSync cp cpSync cp_r",
    ),
    (Effect::Truncate, "os fs promises File builtin", "truncate truncateSync"),
    (Effect::ChangeMode, "os fs promises File FileUtils", "chmod chmodSync chown"),
    (Effect::ChangeDirectory, ANY, "chdir"),
    (
        Effect::Spawn,
        ANY,
        "execSync execFileSync spawnSync shell_exec passthru proc_open execa execaSync create_subprocess_shell",
    ),
    (Effect::Spawn, "subprocess", "run call check_call check_output Popen getoutput getstatusoutput"),
    (
        Effect::Spawn,
        "os pty Kernel IO Open3 builtin",
        "system popen popen3 capture2 capture3 exec execv execvp execl execlp spawn",
    ),
    (Effect::Spawn, "child_process Bun Deno", "exec execFile spawn Command"),
    (Effect::Evaluate, "bare vm", "eval exec Function runInThisContext runInNewContext"),
    (Effect::Request, ANY, "urlopen urlretrieve"),
    (Effect::Request, "bare requests httpx axios http https request urllib", "fetch get request Request"),
    (Effect::Send, "requests httpx axios HTTP", "post put patch delete post_form"),
    (Effect::Send, ANY, "sendall sendto sendmail storbinary fsockopen curl_exec upload_file put_object"),
    (Effect::Send, "net socket dgram smtplib", "connect createConnection create_connection SMTP"),
    (Effect::Reflect, BARE, "getattr"),
];

/// The effect of the function `name` of `module`, which is `None` for a plain call.
pub(super) fn find(language: Language, module: Option<&str>, name: &str) -> Option<Effect> {
    let has_builtins = !matches!(language, Language::Python | Language::JavaScript);
    let comes_from = |modules: &str| match module {
        _ if modules == ANY => true,
        Some(module) => listed(modules, module),
        None => {
            listed(modules, BARE) && !listed("get request Request log", name)
                || has_builtins && listed(modules, BUILTIN)
        }
    };
    SINKS.iter().find(|(_, modules, names)| listed(names, name) && comes_from(modules)).map(|(effect, ..)| *effect)
}
