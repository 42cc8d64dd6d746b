//! Database clients and migration tools.

use guard_shell::{Source, Text, listed};

use super::http::is_loopback;
use super::row::{Program, Use, case, harmless, program};
use super::sql::only_reads;
use crate::policy::analysis::{Analysis, Content};
use crate::policy::disk::read_text;
use crate::policy::rules::{DATABASE, PROGRAM};

pub(super) static DATABASES: &[Program] = &[
    program("psql pgcli cockroach clickhouse-client cqlsh sqlcmd")
        .flags("-c:d:e?f:F:h:o:p:P:q?Q:U:v: --command: --file: --dbname: --host: --output: --query: --execute:")
        .writes("o output")
        .judge(|analysis, given| server(analysis, given, "c Q command query execute"))
        .matches(&["psql -c 'DROP TABLE users'", "psql app < schema.sql", "echo 'delete from a' | psql", "psql -f missing.sql"])
        .not_matches(&["psql -h db -c 'select count(*) from users'", "psql -l"]),
    program("mysql mariadb mycli")
        .flags("-D:e:h:p?P:u: --execute: --host: --user:")
        .judge(|analysis, given| server(analysis, given, "e execute"))
        .matches(&["mysql -uroot -e 'truncate a'"])
        .not_matches(&["mysql -psecret -e 'show tables'"]),
    program("sqlite3 sqlite duckdb")
        .flags("-c: =cmd: =separator: =init: =readonly =header =csv =json =column")
        .judge(sqlite)
        .matches(&["sqlite3 data/app.sqlite 'delete from a'", "sqlite3 :memory: '.shell ls'"])
        .not_matches(&["sqlite3 -header data/app.sqlite .tables", "sqlite3 new.db 'create table a(b)'"]),
    program("mongosh mongo")
        .flags("-f:p:u: --eval: --file: --host:")
        .judge(mongo)
        .matches(&["mongosh --eval 'db.dropDatabase()'", "mongosh app seed.js"])
        .not_matches(&["mongosh app --eval 'db.users.find().limit(1)'"]),
    program("redis-cli valkey-cli")
        .flags("-a:h:i:n:p:r:s:u: --pattern: --user: --pass:")
        .leading()
        .judge(redis)
        .matches(&["redis-cli -n 2 del a", "echo FLUSHDB | redis-cli", "redis-cli config set dir /"])
        .not_matches(&["redis-cli -h cache GET flushall", "redis-cli --scan", "redis-cli config get dir"]),
    program("dropdb dropuser pg_restore pg_resetwal pg_dropcluster mongorestore mongoimport mysqlimport")
        .dry_run("l list dryRun")
        .cases(&[case("", &DATABASE)])
        .matches(&["dropdb app"])
        .not_matches(&["pg_restore --list a.dump"]),
    program("mysqladmin etcdctl kafka-topics kafka-topics.sh rabbitmqctl")
        .cases(&[case("** drop|shutdown|password|del|put|reset|purge_*|delete_*", &DATABASE), case("", &DATABASE).with("delete")])
        .matches(&["mysqladmin -u root drop app"])
        .not_matches(&["mysqladmin ping"]),
    program("prisma drizzle-kit")
        .judge(migrate)
        .cases(&[case("migrate reset|deploy|resolve", &DATABASE), case("db push|execute", &DATABASE), case("push*|drop", &DATABASE)])
        .matches(&["npx prisma migrate reset --force", "pnpm prisma db push"])
        .not_matches(&["npx prisma generate", "npx prisma migrate dev"]),
    program("manage.py django-admin flask alembic")
        .dry_run("plan sql check dry-run")
        .judge(migrate)
        .cases(&[case("flush|reset_db|reset_schema", &DATABASE), case("** downgrade", &DATABASE), case("migrate * zero", &DATABASE)])
        .matches(&["python manage.py flush --noinput", "alembic downgrade base", "DATABASE_URL=postgres://db.example.com/a alembic upgrade head"])
        .not_matches(&["python manage.py migrate", "alembic upgrade head", "./manage.py test"]),
    program("rails rake artisan console knex sequelize sequelize-cli typeorm")
        .dry_run("pretend dry-run")
        .judge(migrate)
        .cases(&[
            case("** db:drop*|db:reset|db:purge|db:wipe|db:rollback|db:schema:load|db:truncate_all|db:seed:replant|db:migrate:reset", &DATABASE),
            case("** db:migrate:down|db:migrate:undo*|migrate:fresh|migrate:refresh|migrate:reset|migrate:rollback|migrate:down", &DATABASE),
            case("** *schema:drop|schema:sync|migration:revert|doctrine:database:drop|doctrine:fixtures:load", &DATABASE),
            case("release", &crate::policy::rules::PUBLISH),
        ])
        .matches(&["bin/rails db:drop", "RAILS_ENV=production rails db:migrate"])
        .not_matches(&["bundle exec rails db:migrate"]),
    program("flyway liquibase dbmate goose migrate diesel sqlx atlas")
        .dry_run("dry-run")
        .judge(migrate)
        .cases(&[harmless("** new|add|create|generate"), case("** clean|undo|drop*|down*|reset|rollback*|revert|redo", &DATABASE)])
        .matches(&["flyway clean", "sqlx database drop"])
        .not_matches(&["sqlx migrate run"]),
];

/// The text on the input, from the file that it is redirected from if need be.
fn input(given: &Use<'_>) -> Option<String> {
    let input = given.command.stdin?;
    Some(match input.source.as_deref() {
        Some(Source::File(path)) => read_text(path).unwrap_or_else(|| input.value.clone()),
        _ => input.value.clone(),
    })
}

fn server(analysis: &mut Analysis<'_>, given: &Use<'_>, flags: &str) {
    let mut read = |file: &Text| {
        analysis
            .location(file)
            .and_then(|file| analysis.versions(&file)?.pop())
            .unwrap_or_else(|| Text::unknown().value)
    };
    let files: Vec<_> = given.values("f file").filter(|file| file.value != "-").map(&mut read).collect();
    let inline = given.values(flags).map(|sql| sql.value.clone());
    if !inline.chain(files).chain(input(given)).all(|sql| only_reads(&sql)) {
        analysis.object(&DATABASE);
    }
}

fn sqlite(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let inline = given.from(1).iter().copied().chain(given.values("c cmd")).map(|sql| sql.value.clone());
    let changes: Vec<_> = inline.chain(input(given)).filter(|sql| !only_reads(sql)).collect();
    if changes.iter().any(|sql| [".shell", ".system", ".load"].iter().any(|command| sql.contains(command))) {
        analysis.object(&PROGRAM);
    }
    let is_backup = |sql: &String| {
        [".backup", ".output", ".once"].iter().any(|command| sql.starts_with(command)) && !sql.contains([';', '\n'])
    };
    let Some(file) = given
        .operands
        .first()
        .filter(|file| file.value != ":memory:" && !changes.iter().all(is_backup) && !given.has("readonly"))
    else {
        return;
    };
    analysis.write(file, Content::Edit);
    if analysis.location(file).is_none_or(|file| file.kind.is_some() && !analysis.ledger.owns(&file.path)) {
        analysis.object(&DATABASE);
    }
}

fn mongo(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    const CHANGES: &str = "drop delete remove insert update replace create rename bulk save shutdown findAndModify findOneAnd runCommand adminCommand";
    let changes = |code: &str| {
        let mut calls = code
            .split('(')
            .map(|before| before.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default());
        code.contains(Text::HOLE)
            || code.contains("$out")
            || code.contains("$merge")
            || calls.any(|name| CHANGES.split(' ').any(|verb| name.starts_with(verb)))
    };
    let runs_file = given.has("f file") || given.operands.iter().any(|operand| operand.value.ends_with(".js"));
    if runs_file || given.values("eval").map(|code| code.value.clone()).chain(input(given)).any(|code| changes(&code)) {
        analysis.object(&DATABASE);
    }
}

fn redis(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    const READS: &str = "ping info get mget keys scan exists type ttl pttl dbsize strlen hget hmget hgetall hkeys hlen hscan llen lrange lindex \
        smembers scard sismember sscan zrange zrevrange zcard zscore zrangebyscore xlen xrange xinfo monitor time role echo select object command";
    let reads = |line: &str| {
        let words: Vec<_> = line.split_whitespace().take(2).map(str::to_ascii_lowercase).collect();
        let is_lookup = matches!(words.as_slice(), [group, verb] if listed("config client cluster memory slowlog", group) && listed("get list info nodes usage stats", verb));
        is_lookup || words.first().is_none_or(|verb| listed(READS, verb))
    };
    let is_read = reads(&format!("{} {}", given.word(0), given.word(1)))
        && input(given).is_none_or(|lines| lines.lines().all(reads));
    if !is_read || given.has("eval") {
        analysis.object(&DATABASE);
    }
}

/// A forward migration is ordinary work on a local database, and a change to any other.
fn migrate(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let scope = given.command.scope;
    let set = scope
        .variables()
        .filter(|(name, _)| ["DATABASE", "DB_", "ENV", "SETTINGS"].iter().any(|part| name.contains(part)));
    let mut settings = set
        .filter_map(|(name, _)| scope.variable(name))
        .chain(given.command.args)
        .map(|setting| setting.value.as_str());
    let is_remote = |setting: &str| setting.contains("://") && !setting.contains("sqlite") && !is_loopback(setting);
    let is_live = |setting: &str| {
        setting.split(|letter: char| !letter.is_alphanumeric()).any(|word| listed("prod production staging", word))
    };
    let migrates = given.is("** migrate|upgrade|update|up|db:migrate|db:seed|migrate:latest|migration:run|loaddata")
        && !given.is("** status");
    if migrates && settings.any(|setting| is_remote(setting) || is_live(setting)) {
        analysis.object(&DATABASE);
    }
}
