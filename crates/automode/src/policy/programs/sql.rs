//! Whether SQL only reads.

use guard_shell::{Text, listed};

const READS: &str =
    "select show describe desc explain with values table use set begin commit rollback end start pragma exit quit";
const WRITES: &str = "insert update delete merge drop truncate alter create grant revoke into global persist call copy pg_terminate_backend \
    pg_cancel_backend setval dblink dblink_exec lo_export lo_unlink writefile load_extension";
/// The clients' own commands that only show something.
const META: &str = "\\l \\l+ \\x \\c \\q \\G \\conninfo \\timing \\pset \\echo \\connect \\list .tables .schema .mode .headers .header .indexes \
    .indices .databases .dump .width .quit .exit .fullschema .dbinfo .timer";

/// `sql` with its strings and comments blanked.
fn bare(mut sql: &str) -> String {
    let mut out = String::new();
    while let Some(at) = sql.find(['\'', '"', '`', '-', '/']) {
        let (before, rest) = sql.split_at_checked(at).unwrap_or((sql, ""));
        out.push_str(before);
        // MySQL runs what is in `/*! */`.
        let pairs = [("'", "'"), ("\"", "\""), ("`", "`"), ("-- ", "\n"), ("/* ", "*/")];
        let skipped =
            pairs.iter().find_map(|(start, end)| Some(rest.strip_prefix(start)?.split_once(end).unwrap_or_default()));
        // Dialects differ on whether a backslash escapes a quote, so where the string ends is not known.
        out.push_str(if skipped.is_some_and(|(inside, _)| inside.ends_with('\\')) { " drop " } else { " " });
        sql = skipped.map_or(rest.get(1..).unwrap_or_default(), |(_, after)| after);
    }
    out + sql
}

pub(crate) fn only_reads(sql: &str) -> bool {
    let text = bare(sql);
    let is_meta = |line: &&str| line.trim_start().starts_with(['\\', '.']);
    let shows = |line: &str| {
        line.split_whitespace().next().is_some_and(|command| listed(META, command) || command.starts_with("\\d"))
    };
    let statements =
        text.lines().map(|line| if is_meta(&line) { line.split_once(';').map_or("", |(_, rest)| rest) } else { line });
    let statements = statements.collect::<Vec<_>>().join("\n").to_ascii_lowercase();
    let reads = |statement: &str| {
        let mut words =
            statement.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
        // Without ANALYZE, a plan is only shown.
        let only_shows = |verb| verb == "show" || verb == "explain" && !statement.contains("analy");
        words
            .next()
            .is_none_or(|verb| only_shows(verb) || listed(READS, verb) && !words.any(|word| listed(WRITES, word)))
    };
    text.lines().filter(is_meta).all(shows)
        && !text.contains("\\!")
        && !text.contains(Text::HOLE)
        && statements.split(';').all(reads)
}

#[cfg(test)]
mod tests {
    use super::only_reads;

    #[test]
    fn statements_are_told_by_their_verbs_and_not_by_their_strings() {
        for sql in [
            "SELECT 'drop table' FROM a; -- delete\n",
            "\\dt+",
            ".schema users",
            "show create table a",
            "SELECT updated_at FROM a",
            "EXPLAIN DELETE FROM a",
        ] {
            assert!(only_reads(sql), "{sql}");
        }
        for sql in [
            "select 1; DROP TABLE a",
            "with x as (delete from a returning *) select 1",
            "\\! sh",
            "/*! drop table a */",
            "VACUUM",
            "EXPLAIN ANALYZE DELETE FROM a",
            "\\dt; drop table a",
        ] {
            assert!(!only_reads(sql), "{sql}");
        }
    }
}
