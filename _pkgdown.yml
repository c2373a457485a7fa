template:
  bootstrap: 5

# docs/ holds the written manual.
destination: out/site

reference:
  - title: Any experiment
    contents:
      - infer_network
      - perturbation_network
      - combine_networks
  - title: Networks from time series
    contents:
      - granger_network
      - granger_control
      - model_checks
      - geweke
      - residual_network
      - granger_path
      - tidy.granger_path
      - bin_pseudotime
  - title: Networks from independent samples
    contents:
      - cdd_network
      - cdd_control
      - cdd
      - cdd-methods
  - title: Known edges and regulator activity
    contents:
      - copulanet-known
      - regulator_activity
      - regulator_specificity
  - title: Input and execution
    contents:
      - copulanet-input
      - copulanet-execution
  - title: Reading a network
    contents:
      - copula_network
      - copula_network_list
      - print.copula_network
      - tidy.copula_network
      - glance.copula_network
      - coef.granger_network
      - as.matrix.copula_network
      - hubs
      - set_aside
  - title: Groups and subjects
    contents:
      - group_network
      - compare_networks
  - title: Plots
    contents:
      - starts_with("plot.")
  - title: Export
    contents:
      - link_list
      - as.igraph.copula_network
  - title: Simulation and evaluation
    contents:
      - simulate_expression
      - simulate_var
      - evaluate_network
