- insert:
    - id: arg-guard
      name: '@dsh-guard/arg-guard'
