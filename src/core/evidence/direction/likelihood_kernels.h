// The log-likelihood of a beta regression and its derivatives; kernels.h has their contracts.
//
// With a = kappa mu and b = kappa - a, a node adds a total - weight (lgamma(a) + lgamma(b)), and
// the whole sample adds n lgamma(kappa) + kappa log_complement. A node of the linked model adds
// weight eta + exp(eta) total.

// Bounds the linear predictor and log kappa far outside any posterior, to keep lgamma in range.
constexpr double kLogLimit = 40;

// Draws pass through each stage in blocks of this many, so that independent chains of
// instructions overlap.
constexpr std::size_t kBlockVectors = 16;

struct DrawBlock {
  std::size_t count;
  Doubles kappa[kBlockVectors];
  Doubles eta[kBlockVectors];
  Doubles odds[kBlockVectors];
  Doubles a[kBlockVectors];
  Doubles b[kBlockVectors];
  Doubles value[kBlockVectors];
  Doubles mean[kBlockVectors];
  Doubles square[kBlockVectors];
};

inline void start_block(const cdd::NodesView& nodes, MatrixView<const double> parameters,
                        DrawBlock& block) {
  for (std::size_t v = 0; v < block.count; ++v) {
    block.mean[v] = block.square[v] = block.value[v] = block.kappa[v] = Doubles{};
    if (nodes.linked) continue;
    const Doubles log_kappa = load(parameters.column(nodes.basis.cols) + v * kWidth);
    block.kappa[v] = vector_exp(clamp_size(log_kappa, kLogLimit));
    block.value[v] =
        nodes.n * vector_lgamma(block.kappa[v]) + nodes.log_complement * block.kappa[v];
  }
}

inline void predict_node(const cdd::NodesView& nodes, std::size_t k,
                         MatrixView<const double> parameters, DrawBlock& block) {
  for (std::size_t v = 0; v < block.count; ++v) block.eta[v] = load(parameters.data + v * kWidth);
  for (std::size_t j = 1; j < nodes.basis.cols; ++j) {
    const double term = nodes.basis.column(j)[k];
    const double* const coefficient = parameters.column(j);
    for (std::size_t v = 0; v < block.count; ++v) {
      block.eta[v] += term * load(coefficient + v * kWidth);
    }
  }
  for (std::size_t v = 0; v < block.count; ++v) {
    block.odds[v] = vector_exp(clamp_size(block.eta[v], kLogLimit));
  }
}

inline void add_moments(double weight, DrawBlock& block) {
  for (std::size_t v = 0; v < block.count; ++v) {
    const Doubles complement = 1.0 / (1.0 + block.odds[v]);
    const Doubles centred = 0.5 - complement;
    block.mean[v] += weight * centred;
    block.square[v] += weight * centred * centred;
    block.b[v] = block.kappa[v] * complement;
  }
}

// The two lgamma share a division and a logarithm, and the logarithms get a loop of their own.
inline void add_beta_node(double weight, double total, DrawBlock& block) {
  Doubles logs[3 * kBlockVectors];
  for (std::size_t v = 0; v < block.count; ++v) {
    const Doubles b = block.b[v];
    const Doubles a = b * block.odds[v];
    const Doubles r = 1.0 / ((a + 6.0) * (b + 6.0));
    block.value[v] +=
        total * a - weight * (stirling_rest(a, r * (b + 6.0)) + stirling_rest(b, r * (a + 6.0)));
    block.a[v] = a;
    logs[3 * v] = a + 6.0;
    logs[3 * v + 1] = b + 6.0;
    logs[3 * v + 2] = rising_product(a) * rising_product(b);
  }
  for (std::size_t i = 0; i < 3 * block.count; ++i) logs[i] = vector_log(logs[i]);
  for (std::size_t v = 0; v < block.count; ++v) {
    block.value[v] -= weight * ((block.a[v] + 5.5) * logs[3 * v] +
                                (block.b[v] + 5.5) * logs[3 * v + 1] - logs[3 * v + 2]);
  }
}

inline void add_node(const cdd::NodesView& nodes, std::size_t k, DrawBlock& block) {
  add_moments(nodes.weight[k], block);
  if (!nodes.linked) return add_beta_node(nodes.weight[k], nodes.total[k], block);
  for (std::size_t v = 0; v < block.count; ++v) {
    block.value[v] += nodes.weight[k] * block.eta[v] + nodes.total[k] * block.odds[v];
  }
}

inline void evaluate_draws(const cdd::NodesView& nodes, MatrixView<const double> parameters,
                           double* log_likelihood, double* variance) {
  DrawBlock block;
  for (std::size_t first = 0; first < parameters.rows; first += kBlockVectors * kWidth) {
    const std::size_t left = (parameters.rows - first + kWidth - 1) / kWidth;
    block.count = left < kBlockVectors ? left : kBlockVectors;
    const MatrixView<const double> rest{parameters.data + first, parameters.rows - first,
                                        parameters.cols, parameters.stride};
    start_block(nodes, rest, block);
    for (std::size_t k = 0; k < nodes.basis.rows; ++k) {
      predict_node(nodes, k, rest, block);
      add_node(nodes, k, block);
    }
    for (std::size_t v = 0; v < block.count; ++v) {
      const Doubles mean = block.mean[v] / nodes.n;
      const Doubles spread = block.square[v] / nodes.n - mean * mean;
      store(log_likelihood + first + v * kWidth, block.value[v]);
      store(variance + first + v * kWidth, spread > 0.0 ? spread : Doubles{});
    }
  }
}

inline void add_log_prior(const cdd::Prior& prior, MatrixView<const double> parameters,
                          double power, double* values) {
  for (std::size_t i = 0; i < parameters.rows; i += kWidth) {
    Doubles value = power * load(values + i);
    for (std::size_t j = 0; j < prior.n_coefficients; ++j) {
      const Doubles coefficient = load(parameters.column(j) + i);
      value -= 0.5 * prior.precision[j] * coefficient * coefficient;
    }
    if (parameters.cols > prior.n_coefficients) {
      const Doubles log_kappa = load(parameters.column(prior.n_coefficients) + i);
      value +=
          prior.kappa_shape * log_kappa - prior.kappa_rate * vector_exp(clamp_size(log_kappa, 600));
    }
    store(values + i, value);
  }
}

// A node's log-likelihood, its slopes in eta and log kappa, and minus its second derivatives.
struct NodeTerms {
  Doubles value, eta, kappa, eta_eta, eta_kappa, kappa_kappa;
};

template <bool kCurvature>
COPULANET_INLINE NodeTerms beta_terms(Doubles odds, Doubles kappa, Doubles weight, Doubles total) {
  const Doubles complement = 1.0 / (1.0 + odds);
  const Doubles b = kappa * complement;
  const Doubles a = b * odds;
  const Doubles rate = a * complement;
  const Doubles digamma_a = vector_digamma(a);
  const Doubles digamma_b = vector_digamma(b);
  NodeTerms terms{};
  terms.eta = rate * (total - weight * (digamma_a - digamma_b));
  terms.kappa = a * total - weight * (a * digamma_a + b * digamma_b);
  if constexpr (kCurvature) {
    const Doubles trigamma_a = weight * vector_trigamma(a);
    const Doubles trigamma_b = weight * vector_trigamma(b);
    terms.value = a * total - weight * (vector_lgamma(a) + vector_lgamma(b));
    terms.eta_eta = rate * rate * (trigamma_a + trigamma_b) - (2.0 * complement - 1.0) * terms.eta;
    terms.eta_kappa = rate * (a * trigamma_a - b * trigamma_b) - terms.eta;
    terms.kappa_kappa = a * a * trigamma_a + b * b * trigamma_b - terms.kappa;
  }
  return terms;
}

// Sums over nodes, lane by lane. Log kappa comes after the coefficients.
struct DerivativeSums {
  Doubles value;
  Doubles gradient[cdd::kMaxParameters];
  Doubles information[cdd::kMaxParameters][cdd::kMaxParameters];
};

template <bool kCurvature>
COPULANET_INLINE void add_terms(MatrixView<const double> basis, std::size_t k,
                                const NodeTerms& terms, DerivativeSums& sums) {
  const std::size_t last = basis.cols;
  sums.gradient[last] += terms.kappa;
  for (std::size_t j = 0; j < last; ++j) sums.gradient[j] += terms.eta * load(basis.column(j) + k);
  if constexpr (kCurvature) {
    sums.value += terms.value;
    sums.information[last][last] += terms.kappa_kappa;
    for (std::size_t j = 0; j < last; ++j) {
      const Doubles column = load(basis.column(j) + k);
      sums.information[last][j] += terms.eta_kappa * column;
      for (std::size_t i = j; i < last; ++i) {
        sums.information[i][j] += terms.eta_eta * column * load(basis.column(i) + k);
      }
    }
  }
}

inline void add_kappa_terms(const cdd::NodesView& nodes, Doubles kappa, cdd::Derivatives& out) {
  const std::size_t last = nodes.basis.cols;
  const double slope = (kappa * (nodes.n * vector_digamma(kappa) + nodes.log_complement))[0];
  out.value += (nodes.n * vector_lgamma(kappa) + nodes.log_complement * kappa)[0];
  out.gradient[last] += slope;
  out.information[last][last] -= slope + (nodes.n * kappa * kappa * vector_trigamma(kappa))[0];
}

template <bool kCurvature>
cdd::Derivatives differentiate(const cdd::NodesView& nodes, const double* parameters,
                               [[maybe_unused]] double* means) {
  const MatrixView<const double> basis = nodes.basis;
  const double log_kappa = nodes.linked ? 0.0 : parameters[basis.cols];
  const Doubles kappa = vector_exp(clamp_size(broadcast(log_kappa), kLogLimit));
  DerivativeSums sums{};
  for (std::size_t k = 0; k < basis.rows; k += kWidth) {
    Doubles eta{};
    for (std::size_t j = 0; j < basis.cols; ++j) eta += parameters[j] * load(basis.column(j) + k);
    const Doubles odds = vector_exp(clamp_size(eta, kLogLimit));
    const Doubles weight = load(nodes.weight + k);
    const Doubles total = load(nodes.total + k);
    const NodeTerms terms = nodes.linked ? NodeTerms{weight * eta + odds * total,
                                                     weight + odds * total,
                                                     {},
                                                     -odds * total,
                                                     {},
                                                     {}}
                                         : beta_terms<kCurvature>(odds, kappa, weight, total);
    add_terms<kCurvature>(basis, k, terms, sums);
    if constexpr (!kCurvature) store(means + k, odds / (1.0 + odds));
  }
  cdd::Derivatives out{};
  out.value = sum_lanes<double>(sums.value);
  for (std::size_t i = 0; i <= basis.cols; ++i) {
    out.gradient[i] = sum_lanes<double>(sums.gradient[i]);
    for (std::size_t j = 0; j <= i; ++j) {
      out.information[i][j] = sum_lanes<double>(sums.information[i][j]);
    }
  }
  if (!nodes.linked) add_kappa_terms(nodes, kappa, out);
  return out;
}
