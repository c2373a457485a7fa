// One pass over each gene or sample, for the checks on input.
#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <vector>

#include "convert.h"
#include "convert_eigen.h"
#include "parallel.h"

using namespace copulanet;

namespace {

// The finaliser of SplitMix64.
std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

struct GeneSummary {
  int observed = 0;
  int at_lowest = 0;
  int at_highest = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();
  std::uint64_t hash = 0;

  void count(double value, int times) {
    observed += times;
    if (value <= lowest) {
      at_lowest = (value == lowest ? at_lowest : 0) + times;
      lowest = value;
    }
    if (value >= highest) {
      at_highest = (value == highest ? at_highest : 0) + times;
      highest = value;
    }
  }

  // Zeros leave the hash alone, so that dense and sparse input agree.
  void add(double value, std::size_t row) {
    std::uint64_t bits = 1;
    if (!std::isnan(value)) {
      count(value, 1);
      if (value == 0) return;
      std::memcpy(&bits, &value, sizeof bits);
    }
    hash += scramble(scramble(bits) + row);
  }
};

struct SampleSums {
  double total = 0;
  double detected = 0;
  double smallest = std::numeric_limits<double>::infinity();
  double exp = 0;
  double exp2 = 0;

  void add(double value) {
    if (value == 0 || std::isnan(value)) return;
    total += value;
    exp += std::exp(value) - 1;
    exp2 += std::exp2(value) - 1;
    if (value < 0) return;
    detected += 1;
    smallest = std::min(smallest, value);
  }
};

// Adds the entries of the `count` samples from `first`. `skip` has a flag for each gene.
void add_samples(const Expression& matrix, bool genes_in_rows, const int* skip, std::size_t first,
                 std::size_t count, std::vector<SampleSums>& sums) {
  for (std::size_t j = first; genes_in_rows && j < first + count; ++j) {
    const Entries sample = matrix.entries(j);
    for (std::size_t k = 0; k < sample.count; ++k) {
      if (skip[sample.sample(k)] == 0) sums[j].add(sample.values[k]);
    }
  }
  for (std::size_t j = 0; !genes_in_rows && j < matrix.n_genes; ++j) {
    if (skip[j] != 0) continue;
    const Entries gene = matrix.entries(j);
    for (std::size_t k = gene.first_from(first); k < gene.count && gene.sample(k) < first + count;
         ++k)
      sums[gene.sample(k)].add(gene.values[k]);
  }
}

}  // namespace

// `values` is a double matrix or a dgCMatrix.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix sample_sums_cpp(SEXP values, bool genes_in_rows,
                                    const Rcpp::LogicalVector& skip, int threads) {
  constexpr std::size_t kSamplesPerTask = 1024;
  const Expression matrix = expression_of(values);
  std::vector<SampleSums> samples(genes_in_rows ? matrix.n_genes : matrix.n_samples);
  for_each_block(samples.size(), kSamplesPerTask, for_values(matrix.n_cells(), threads),
                 [&, flags = skip.begin()](std::size_t first, std::size_t count) {
                   add_samples(matrix, genes_in_rows, flags, first, count, samples);
                 });
  Rcpp::NumericMatrix sums(static_cast<int>(samples.size()), 5);
  for (int i = 0; i < sums.nrow(); ++i) {
    const auto& [total, detected, smallest, exp, exp2] = samples[i];
    matrix_of(sums).row(i) << total, detected, detected > 0 ? smallest : NA_REAL, exp, exp2;
  }
  Rcpp::colnames(sums) =
      Rcpp::CharacterVector::create("total", "detected", "smallest", "exp", "exp2");
  return sums;
}

// `values` is a double matrix or a dgCMatrix, of samples x genes.
// [[Rcpp::export(rng = false)]]
Rcpp::List summarise_genes_cpp(SEXP values, int threads) {
  const Expression matrix = expression_of(values);
  std::vector<GeneSummary> genes(matrix.n_genes);
  for_values(matrix.n_cells(), threads)(genes.size(), [&](std::size_t j) {
    const Entries entries = matrix.entries(j);
    GeneSummary gene;
    for (std::size_t k = 0; k < entries.count; ++k) gene.add(entries.values[k], entries.sample(k));
    if (entries.count < matrix.n_samples)
      gene.count(0, static_cast<int>(matrix.n_samples - entries.count));
    genes[j] = gene;
  });
  const auto at_extreme = [](const GeneSummary& gene) {
    return std::max(gene.at_lowest, gene.at_highest);
  };
  const auto hash = [](const GeneSummary& gene) { return static_cast<double>(gene.hash >> 12U); };
  return Rcpp::List::create(
      Rcpp::Named("observed") =
          column_of<Rcpp::IntegerVector>(genes, std::mem_fn(&GeneSummary::observed)),
      Rcpp::Named("at_extreme") = column_of<Rcpp::IntegerVector>(genes, at_extreme),
      Rcpp::Named("lowest") =
          column_of<Rcpp::NumericVector>(genes, std::mem_fn(&GeneSummary::lowest)),
      Rcpp::Named("hash") = column_of<Rcpp::NumericVector>(genes, hash));
}

// t(), by blocks that stay in the cache, and without names.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix transposed_cpp(const Rcpp::NumericMatrix& values, int threads) {
  constexpr Eigen::Index kSide = 64;
  const auto from = matrix_of(values);
  Rcpp::NumericMatrix out = Rcpp::no_init(values.ncol(), values.nrow());
  prefer_huge_pages(out.begin(), out.size());
  auto to = matrix_of(out);
  for_each_block(to.cols(), kSide, for_values(static_cast<double>(to.size()), threads),
                 [&](Eigen::Index first, Eigen::Index count) {
                   for (Eigen::Index row = 0; row < to.rows(); row += kSide) {
                     const Eigen::Index rows = std::min(kSide, to.rows() - row);
                     to.block(row, first, rows, count) =
                         from.block(first, row, count, rows).transpose();
                   }
                 });
  return out;
}

// Whether every known value is a whole number of at least 0.
// [[Rcpp::export(rng = false)]]
bool holds_counts_cpp(const Rcpp::NumericVector& values) {
  return std::all_of(values.begin(), values.end(), [](double value) {
    return std::isnan(value) || (value >= 0 && std::isfinite(value) && value == std::floor(value));
  });
}
