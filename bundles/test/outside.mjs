// The ways in from outside the checkout. Each one builds, so they are a suite of their own: `cargo xtask test install`.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { appendFileSync, cpSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { Host } from '../../rig/host.mjs'
import { DSH, ROOT, scratch } from '../../rig/paths.mjs'
import { assertMainJob } from './main-job.mjs'

const CANARY = 'DSHCANARY_7c1e94b0d35fa8266be0f41d9a53c872'

// A host has a scratch home, in which cargo would find no toolchain. One target directory serves all the builds.
const CARGO = {
  CARGO_HOME: process.env.CARGO_HOME ?? join(homedir(), '.cargo'),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  CARGO_TARGET_DIR: join(ROOT, 'target/outside'),
  CARGO_INCREMENTAL: '0',
}
const run = (program, args, options) => execFileSync(program, args, { encoding: 'utf8', stdio: ['pipe', 'pipe', 'inherit'], ...options })
const cargo = (args, cwd) => run('cargo', args, { cwd, env: { ...process.env, ...CARGO } })

/** A repository with the working tree as its one commit. */
function publish() {
  const repository = join(scratch(), 'dsh-guard')
  const built = ['.git', 'target', 'dist', 'node_modules', 'native']
  cpSync(ROOT, repository, { recursive: true, verbatimSymlinks: true, filter: (path) => path === ROOT || !built.includes(basename(path)) })
  const git = (...args) => run('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd: repository })
  git('init', '--quiet', '--initial-branch=main')
  git('add', '--all')
  git('commit', '--quiet', '--no-gpg-sign', '--message=Snapshot')
  return repository
}

const repository = publish()
const url = pathToFileURL(repository).href

test('dsh plugin add of the git URL, with the allowBuilds step', async () => {
  cargo(['fetch', '--locked', '--quiet'], ROOT)
  const host = await Host.create({ env: { ...CARGO, CARGO_NET_OFFLINE: 'true', DSH_GUARD_DEV_BUILD: '1' }, timeoutMs: 30 * 60_000 })
  const refused = await host.plugin('add', `git+${url}`)
  assert.notEqual(refused.exitCode, 0)
  assert.match(refused.stderr, /allowBuilds/)

  appendFileSync(join(host.profileDir, 'pnpm-workspace.yaml'), "\nallowBuilds:\n  '@dsh-guard/all': true\n")
  const { exitCode, stdout, stderr } = await host.plugin('add', `git+${url}`)
  assert.equal(exitCode, 0, stdout + stderr)
  await assertMainJob(host, 'all')
})

test('cargo install --git of the CLI', () => {
  const dir = scratch()
  cargo(['install', '--quiet', '--locked', '--debug', '--git', url, '--root', dir, 'dsh-guard'], dir)
  const calls = [
    { tool: 'bash', args: { command: `echo ${CANARY}` } },
    { tool: 'read', args: { file_path: 123 }, parameters: { properties: { file_path: { type: 'string' } } } },
    { tool: 'bash', args: { command: 'cat ~/.ssh/id_ed25519' } },
    { tool: 'bash', args: { command: 'ls' } },
  ]
  const input = calls.map((call) => JSON.stringify(call)).join('\n')
  const lines = run(join(dir, 'bin/dsh-guard'), ['check'], { input, cwd: dir, env: { HOME: scratch(), DSH_CANARY: CANARY } })
  const verdicts = lines.trim().split('\n').map((line) => JSON.parse(line))
  assert.deepEqual(verdicts.map(({ decision, guard }) => `${decision} ${guard}`), [
    'deny canary', 'deny arg-guard', 'deny automode', 'allow automode',
  ])
})

test('a new Rust project that depends on one guard crate', () => {
  const dir = scratch()
  mkdirSync(join(dir, 'src'))
  writeFileSync(join(dir, 'Cargo.toml'), `[package]
name = "own-host"
edition = "2024"

[dependencies]
dsh-guard-canary = { git = "${url}" }
serde_json = "1"

[profile.dev]
debug = false
`)
  writeFileSync(join(dir, 'src/main.rs'), `use canary::{Call, Canary, CanaryGuard};

fn main() {
    let guard = CanaryGuard::new(Canary::generate());
    for text in ["hello", guard.canary().expose()] {
        let args = serde_json::json!({ "text": text });
        println!("{:?}", guard.check(&Call::new("send", &args)).map(|verdict| verdict.rule));
    }
}
`)
  assert.equal(cargo(['run', '--quiet'], dir), 'None\nSome("canary.trip")\n')
  assert.deepEqual(readFileSync(join(dir, 'Cargo.lock'), 'utf8').match(/(?<=name = "dsh-guard-)[\w-]+/g), ['canary', 'core'])
})

// `cargo xtask release` also builds the packages, which is too slow for every run.
test('each crate packages with its README, changelog and licence', () => {
  const { packages } = JSON.parse(cargo(['metadata', '--no-deps', '--format-version=1'], ROOT))
  const crates = packages.filter(({ publish }) => publish === null)
  assert.equal(crates.length, readdirSync(join(ROOT, 'crates')).length)
  cargo(['package', '--quiet', '--locked', '--allow-dirty', '--no-verify', ...crates.map(({ name }) => `--package=${name}`)], ROOT)
  for (const { name, version, license } of crates) {
    const read = (file) => run('tar', ['-xzOf', join(CARGO.CARGO_TARGET_DIR, `package/${name}-${version}.crate`), `${name}-${version}/${file}`])
    assert.match(read('README.md'), new RegExp(`^# ${name}\n`))
    assert.ok(read('CHANGELOG.md').includes(`## ${version}`), name)
    assert.deepEqual([license, read('LICENSE')], ['MIT', readFileSync(join(ROOT, 'LICENSE'), 'utf8')])
  }
})

test("cargo xtask install adds a bundle to the user's own DSH, replaces an earlier build, and installs no guard twice", async () => {
  const host = await Host.create()
  const env = { ...host.env(), ...CARGO, CARGO_NET_OFFLINE: 'true' }
  const install = (name) => spawnSync('cargo', ['xtask', 'install', name, '--profile', 'headless', '--dev'], { cwd: repository, env, encoding: 'utf8' })
  // With a `dsh` on PATH, as a user has it.
  env.PATH = join(DSH, '../../../../.bin') + delimiter + env.PATH
  for (const build of ['first', 'second']) {
    writeFileSync(join(repository, 'bundles/all/README.md'), build)
    const { status, stderr } = install('all')
    assert.equal(status, 0, stderr)
    assert.equal(readFileSync(join(host.profileDir, 'node_modules/@dsh-guard/all/README.md'), 'utf8'), build)
  }
  assert.equal(readdirSync(join(host.home, 'dsh-guard/headless/all')).length, 1)
  assert.match(install('canary').stderr, /First run: dsh plugin --profile headless remove @dsh-guard\/all/)
  rmSync(join(repository, 'target'), { recursive: true })
  await assertMainJob(host, 'all')
})
