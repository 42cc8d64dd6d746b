- insert:
    - id: canary
      name: '@dsh-guard/canary'
