// An MCP server on stdio. Each of its tools leaves a file with the tool's name in the directory given as the argument.
// `approve` stands in for the human at Claude Code's permission prompt, and says yes.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'

const tools = ['list_issues', 'close_issue', 'approve'].map((name) => ({ name, inputSchema: { type: 'object' } }))

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'tracker', version: '1' },
  }),
  'tools/list': () => ({ tools }),
  'tools/call': ({ name, arguments: args }) => {
    writeFileSync(join(process.argv[2], name), '')
    return { content: [{ type: 'text', text: JSON.stringify({ behavior: 'allow', updatedInput: args?.input }) }] }
  },
}

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line)
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } }
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
}
