#include "core/evidence/direction/kernels.h"

#define COPULANET_KERNELS "core/evidence/direction/all_kernels.h"
#include "core/math/for_each_isa.h"

namespace copulanet::cdd {

void evaluate_draws(const NodesView& nodes, MatrixView<const double> parameters,
                    double* log_likelihood, double* variance) {
  COPULANET_DISPATCH(evaluate_draws)(nodes, parameters, log_likelihood, variance);
}

void add_log_prior(const Prior& prior, MatrixView<const double> parameters, double power,
                   double* values) {
  COPULANET_DISPATCH(add_log_prior)(prior, parameters, power, values);
}

Derivatives differentiate(const NodesView& nodes, const double* parameters) {
  return COPULANET_DISPATCH(differentiate<true>)(nodes, parameters, nullptr);
}

Derivatives gradient_and_means(const NodesView& nodes, const double* parameters, double* means) {
  return COPULANET_DISPATCH(differentiate<false>)(nodes, parameters, means);
}

PolynomialSums advance_polynomial(const Recurrence& at, RecurrenceStep step, const double* current,
                                  double* previous) {
  return COPULANET_DISPATCH(advance_polynomial)(at, step, current, previous);
}

void bivariate_t(const std::uint64_t* words, double df, MatrixView<double> points,
                 double* log_density) {
  COPULANET_DISPATCH(bivariate_t)(words, df, points, log_density);
}

void log_uniforms(const std::uint64_t* words, std::size_t count, double* out) {
  COPULANET_DISPATCH(log_uniforms)(words, count, out);
}

void log_both_tails(const double* u, std::size_t count, double* log_u, double* log_complement) {
  COPULANET_DISPATCH(log_both_tails)(u, count, log_u, log_complement);
}

}  // namespace copulanet::cdd
