use serde_json::Value;

/// One tool call, before it runs. Tools have DSH's names.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The tool's name, such as `bash` or `mcp__github__create_issue`.
    pub tool: &'a str,
    /// The arguments as the model sent them. They need not be an object.
    pub args: &'a Value,
    /// The tool's JSON Schema, where the host has one.
    pub parameters: Option<&'a Value>,
}

impl<'a> Call<'a> {
    /// A call to a tool whose schema is not known.
    pub fn new(tool: &'a str, args: &'a Value) -> Self {
        Self { tool, args, parameters: None }
    }

    /// The top-level argument `name`, if it is a string.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.args.get(name)?.as_str()
    }
}
