/* The C interface, for C99 and later. docs/c-and-fortran.md is its manual.
 *
 * A function that returns `int` returns a manychain_status. Arguments are copied, so a handle may
 * be destroyed as soon as the call that took it returns. Destroying NULL does nothing. */
#ifndef MANYCHAIN_MANYCHAIN_H
#define MANYCHAIN_MANYCHAIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef MANYCHAIN_MPI
#include <mpi.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum manychain_status {
  MANYCHAIN_OK = 0,
  MANYCHAIN_FAILED = 1,    /* a CUDA or MPI call, a full disk, a lack of memory */
  MANYCHAIN_BAD_INPUT = 2, /* an argument, an option, the model or the data */
  MANYCHAIN_STOPPED = 3,   /* by the progress function, with no checkpoint */
  MANYCHAIN_RESUMABLE = 4, /* stopped with a checkpoint saved: the same call goes on */
  MANYCHAIN_CALLBACK_FAILED = 5
};

/* Why this thread's latest failed call failed. It lasts until the next one fails. */
const char* manychain_last_error(void);
const char* manychain_version(void);

typedef struct manychain_data manychain_data;
typedef struct manychain_target manychain_target;
typedef struct manychain_options manychain_options;
typedef struct manychain_result manychain_result;

int manychain_data_create(manychain_data** data);
/* Adds Stan's JSON or a CSV table. Its values replace those of the same name. */
int manychain_data_read(manychain_data* data, const char* file);
/* Row-major values with `rank` extents in `shape`; rank 0 is a scalar. */
int manychain_data_set(manychain_data* data, const char* name, const double* values, size_t rank,
                       const size_t* shape);
/* A column of text, for manychain_sample_by. */
int manychain_data_set_labels(manychain_data* data, const char* name, const char* const* labels,
                              size_t count);
void manychain_data_destroy(manychain_data* data);

/* Fills log_density[count] for points[count][dimension], which are on the natural scale. It is
 * called on the thread that started the run. -INFINITY rejects a point; so does NaN, which is
 * counted. A nonzero return ends the run. */
typedef int manychain_log_density(const double* points, size_t count, size_t dimension,
                                  double* log_density, void* user);

enum manychain_memory { MANYCHAIN_HOST_MEMORY = 0, MANYCHAIN_DEVICE_MEMORY = 1 };

/* `data` may be NULL. */
int manychain_target_from_file(const char* model_file, const manychain_data* data,
                               manychain_target** target);
int manychain_target_from_source(const char* source, const manychain_data* data,
                                 manychain_target** target);
/* `names`, `lower` and `upper` have `dimension` items, or are NULL for x[0], x[1], ... and no
 * bounds. An absent bound is infinite. `memory` says where the function's two arrays are. */
int manychain_target_from_callback(manychain_log_density* function, void* user, size_t dimension,
                                   const char* const* names, const double* lower,
                                   const double* upper, int memory, manychain_target** target);
void manychain_target_destroy(manychain_target* target);

/* Called between launches, on the thread that started the run. A nonzero return stops the run. */
typedef int manychain_progress(const char* phase, double fraction, int64_t steps, double seconds,
                               void* user);

int manychain_options_create(manychain_options** options);
/* By its command-line name without dashes, such as "step-size". There are three more: "draws" is
 * "host", "device" or "none"; "trace" and "precondition" are "0" or "1". */
int manychain_options_set(manychain_options* options, const char* name, const char* value);
int manychain_options_set_number(manychain_options* options, const char* name, double value);
/* Starts by name, on the natural scale: one point, or one per chain. */
int manychain_options_set_init(manychain_options* options, const manychain_data* starts);
int manychain_options_set_progress(manychain_options* options, manychain_progress* function,
                                   void* user);
/* A cudaStream_t. */
int manychain_options_set_stream(manychain_options* options, void* stream);
/* For a study: an option or data value to vary, and the true mean of "mu", "x[2]" or "x[*]". */
int manychain_options_vary(manychain_options* options, const char* name, const char* const* values,
                           size_t count);
int manychain_options_truth(manychain_options* options, const char* variable, double mean);
void manychain_options_destroy(manychain_options* options);

/* These two are in libmanychain_mpi. Every rank of the communicator makes the call, and then the
 * same runs. The first is declared if <mpi.h> came first or MANYCHAIN_MPI is defined. */
#ifdef MPI_VERSION
int manychain_options_set_mpi(manychain_options* options, MPI_Comm communicator);
#endif
int manychain_options_set_mpi_fortran(manychain_options* options, int communicator);

/* `options` may be NULL. On failure *result is NULL. A run that did not converge is no failure:
 * see manychain_posterior.converged. */
int manychain_sample(const manychain_target* target, const manychain_options* options,
                     manychain_result** result);
int manychain_sample_by(const manychain_target* target, const char* column,
                        const manychain_options* options, manychain_result** result);
int manychain_calibrate(const manychain_target* target, double low, double high, int count,
                        int64_t seeds, const manychain_options* options, manychain_result** result);
int manychain_study(const manychain_target* target, const int64_t* lengths, size_t count,
                    int64_t seeds, const manychain_options* options, manychain_result** result);
int manychain_optimize(const manychain_target* target, const manychain_options* options,
                       manychain_result** result);
/* Of values[variables][chains][draws]; `names` may be NULL. */
int manychain_diagnose(const double* values, size_t variables, size_t chains, size_t draws,
                       const char* const* names, const manychain_options* options,
                       manychain_result** result);
int manychain_diagnose_files(const char* const* files, size_t count,
                             const manychain_options* options, manychain_result** result);

/* Text and arrays that a result hands out last as long as the result. Undefined numbers are NaN.
 * Callers allocate these structs, so they do not grow: manychain_result_number reads every field.
 */
typedef struct manychain_posterior {
  const char* label;   /* of the data set, or "" */
  const char* reasons; /* why it did not converge, one to a line */
  uint64_t seed;
  int64_t chains, warmup, steps, nan_count;
  size_t variables;
  double acceptance;
  int converged;
} manychain_posterior;

typedef struct manychain_variable {
  const char* name;
  double mean, sd, mcse_mean, q025, q05, q50, q95, q975, ess, rhat, rhat_nested;
} manychain_variable;

typedef struct manychain_draws {
  const double* values;      /* [variable][chain][draw] */
  const double* log_density; /* [chain][draw]; NULL with "draws" set to "device" */
  size_t variables, chains, draws;
  int memory;
} manychain_draws;

/* Why a run did not converge. A later release may add kinds. */
enum manychain_reason_kind {
  MANYCHAIN_REASON_CHAINS_DISAGREE = 0,
  MANYCHAIN_REASON_STILL_DRIFTING = 1,
  MANYCHAIN_REASON_STUCK = 2,
  MANYCHAIN_REASON_POSSIBLY_IMPROPER = 3,
  MANYCHAIN_REASON_TOO_FEW_DRAWS = 4,
  MANYCHAIN_REASON_NOT_FINITE = 5,
  MANYCHAIN_REASON_ROUNDING = 6,
  MANYCHAIN_REASON_TOO_FEW_ROUND_TRIPS = 7,
  MANYCHAIN_REASON_OUT_OF_TIME = 8,
  MANYCHAIN_REASON_BAD_INPUT = 9,
  MANYCHAIN_REASON_TOO_MANY_MODES = 10
};

/* One after manychain_sample, one per data set after manychain_sample_by, otherwise none. */
int manychain_result_groups(const manychain_result* result, size_t* count);
int manychain_result_posterior(const manychain_result* result, size_t group,
                               manychain_posterior* posterior);
/* A manychain_reason_kind for each of the posterior's reasons. */
int manychain_result_reason_kinds(const manychain_result* result, size_t group, const int** kinds,
                                  size_t* count);
int manychain_result_variable(const manychain_result* result, size_t group, size_t index,
                              manychain_variable* variable);
int manychain_result_draws(const manychain_result* result, manychain_draws* draws);
/* What --json prints, for every job. */
int manychain_result_json(const manychain_result* result, const char** text);
/* One number of it, by its JSON Pointer: "/best/step_size", "/rows/0/variables/mu/rmse". A list
 * or an object gives its size, and true and false give 1 and 0. */
int manychain_result_number(const manychain_result* result, const char* pointer, double* number);
/* As --output, --summary and --report. */
int manychain_result_write_draws(const manychain_result* result, const char* file);
int manychain_result_write_summary(const manychain_result* result, const char* file);
int manychain_result_write_report(const manychain_result* result, const char* file);
void manychain_result_destroy(manychain_result* result);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
