// Runs one row of the benchmarks: `node bench/run.mjs ROW COMMANDS_FILE`. `cargo xtask bench` builds what it needs.
const { default: measure } = await import(`./rows/${process.argv[2]}.mjs`)
await measure()
