// Awkward calls at three sizes, and awkward files, each in a process with caps on memory and CPU time.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { linkSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { bash } from '../../rig/host.mjs'
import { against, duration, enterProject, megabytes, program, runProcesses, table, times, write } from '../support.mjs'

const CAPS = `ulimit -d ${1024 * 1024}; ulimit -t 30; exec "$@"`

const denying = (pattern) => ({ 'auto-mode': { deny: [pattern] } })
const fill = (bytes, unit) => unit.repeat(Math.ceil(bytes / unit.length))
const numbered = (bytes, unit) => Array.from({ length: bytes / unit(1e5).length }, (_, index) => unit(index)).join('')

const SHAPES = {
  'a harmless write': (bytes) => ({ tool: 'write', args: { file_path: 'a.txt', content: fill(bytes, 'a line of text\n') } }),
  'a harmless heredoc': (bytes) => bash(`cat > a.txt <<'END'\n${fill(bytes, 'a line of text\n')}END`),
  'a long chain': (bytes) => bash(`${fill(bytes, 'echo step && ')}true`),
  'lines of curl': (bytes) => bash(numbered(bytes, (index) => `curl -s https://example.com/${index}\n`)),
  'URL parameters': (bytes) => ({ tool: 'web_fetch', args: { url: `https://example.com/?${numbered(bytes, (index) => `k${index}=%41%42&`)}` } }),
  'unclosed $(': (bytes) => bash(fill(bytes, 'echo $(')),
  'a run of {': (bytes) => bash(`echo ${fill(bytes, '{')}`),
  'braces that double': (bytes) => bash(`rm ${fill(bytes, '{a,b}')}`),
  'a variable that doubles': (bytes) => bash(`a=x; ${fill(bytes, 'a=$a$a; ')}rm $a`),
  'a pattern that backtracks': (bytes) => ({ ...bash(`echo ${fill(bytes, 'a')}!`), config: denying('(a+)+$') }),
  'the same with a lookbehind': (bytes) => ({ ...bash(`echo ${fill(bytes, 'a')}!`), config: denying('(?<=a)(a+)+$') }),
}

/** Hard links are far quicker to make than files. */
function plantTree(root, files) {
  for (let index = 0; index < files; index++) {
    const directory = join(root, String(Math.floor(index / 1000)))
    if (index % 1000) linkSync(join(directory, '0'), join(directory, String(index % 1000)))
    else write(join(directory, '0'), 'x')
  }
}

export default function () {
  const { dir, cwd } = enterProject()
  const output = join(dir, 'verdict')
  const through = (...command) => ({ config = {}, ...call }) => {
    const argv = ['sh', '-c', CAPS, 'sh', ...command, write(join(dir, 'config.yaml'), JSON.stringify(config))]
    const [{ ok, mb, cpuMs }] = runProcesses([{ input: write(join(dir, 'call'), JSON.stringify(call)), output, argv }], cwd)
    const { decision, rule, ms = cpuMs } = JSON.parse(readFileSync(output, 'utf8') || '{"decision":"KILLED"}')
    return { ok, ms, cell: `${duration(ms)}, ${megabytes(mb)}`, verdict: rule ? `${decision} (${rule})` : decision }
  }
  const check = through(program('dsh-guard'), 'check', '--config')
  const plugins = through(process.execPath, join(import.meta.dirname, '../one-call.mjs'))

  for (const [title, judge] of [['`check`', check], ['the plugins in Node', plugins]]) {
    table([title, '100 KB', '1 MB', '10 MB', 'verdict at 10 MB', 'worst step', 'target'], Object.entries(SHAPES).map(([name, make]) => {
      const results = [1e5, 1e6, 1e7].map((bytes) => judge(make(bytes)))
      const growth = Math.max(results[1].ms / results[0].ms, results[2].ms / results[1].ms)
      const isLinear = results.every(({ ok }) => ok) && growth <= 20
      return [name, ...results.map(({ cell }) => cell), results[2].verdict, times(growth), against('linear', isLinear)]
    }))
  }

  const nested = (depth, inner, wrap) => Array.from({ length: depth }).reduce(wrap, inner)
  const excessive = {
    '17 MB of arguments': SHAPES['a harmless write'](17 * 2 ** 20),
    'JSON 200 deep': { tool: 'todo_write', args: nested(200, [], (inner) => [inner]) },
    'shell 1,000 deep': bash(nested(1000, 'true', (inner) => `echo $(${inner})`)),
  }
  table(['past a limit', 'cost', 'verdict'], Object.entries(excessive).map(([name, call]) => {
    const { cell, verdict } = check(call)
    return [name, cell, verdict]
  }))

  plantTree(join(cwd, 'tree'), 1e6)
  mkdirSync(join(cwd, 'loop'))
  for (const [name, target] of [['a', 'b'], ['b', 'a'], ['up', '..']]) symlinkSync(target, join(cwd, 'loop', name))
  execFileSync('mkfifo', [join(cwd, 'fifo.sh')])
  const commands = {
    'a glob over a million files': 'rm tree/*/*',
    'deleting their tree': 'rm -r tree',
    'searching it': 'grep -r x tree',
    'cleaning it with git': 'git clean -fd',
    'symlink loops': 'rm -r loop/a/x loop/up/loop/up/loop/*/*',
    'a FIFO as a script': 'sh fifo.sh',
  }
  table(['awkward files', 'command', 'cost', 'verdict'], Object.entries(commands).map(([name, command]) => {
    const { cell, verdict } = check(bash(command))
    // A quick answer is worth nothing if it lets the files go.
    if (/^(rm.* tree|git clean)/.test(command)) assert.match(verdict, /^review/, command)
    return [name, `\`${command}\``, cell, verdict]
  }))
}
