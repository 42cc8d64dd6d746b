# A patch replaces the whole table, so the stock presets are restated. Auto mode must stay after workspace-write:
# the first preset that matches the host's settings becomes everyone's default.
- id: permission
  config:
    presets:
      read-only:
        sandbox: read-only
        approval: ask
      workspace-write:
        sandbox: workspace-write
        approval: ask
      auto-mode:
        sandbox: workspace-write
        approval: ask
        name: Auto mode
        description: Safe calls run, a model reviews risky ones, and you are asked only when it cannot decide.
        icon: M9.15 3.4L5.85 8.55H7.95L7.05 12.6L10.45 7.25H8.25L9.15 3.4Z
      danger-full-access:
        sandbox: danger-full-access
        approval: never

- insert:
    - id: auto-mode
      name: '@dsh-guard/automode'
