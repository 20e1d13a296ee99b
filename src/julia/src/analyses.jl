# One function for each analysis.

function run_analysis(analysis::String, @nospecialize(source), given::Vector{Pair{Symbol,Any}},
                      @nospecialize(progress))
    context = new_context()
    keys::Vector{Any} = isnothing(source) ? Any[] : column_keys(source)
    names = String[string(key) for key in keys]
    chosen = load_options(context, given, names, !(source isa AbstractDict))
    data = Handle(C_NULL, free_data)
    if !isnothing(source)
        wanted = analysis == "study" ? names : named_columns(context, chosen, names)
        data = load_data(context, source, keys[in(Set(wanted)).(names)])
    end
    result = Result(run_loaded(context, analysis, data, chosen, progress))
    log_diagnostics(result)
    return result
end

function run_loaded(context, analysis, data, chosen, @nospecialize(progress))
    start(out) = @ccall library.lca_analysis_run(context::Ptr{Cvoid}, analysis::Cstring,
        data::Ptr{Cvoid}, chosen::Ptr{Cvoid}, out::Ptr{Ptr{Cvoid}})::Int32
    try
        return watching(() -> create(start, context, free_result), context, progress)
    finally
        close(data) # the collector cannot see how large it is
    end
end

function analyse(analysis::String, @nospecialize(data), @nospecialize(keywords))
    given = Pair{Symbol,Any}[name => value for (name, value) in keywords if name != :progress]
    return run_analysis(analysis, data, given, get(keywords, :progress, nothing))
end

"""
    fit(data; items, classes, options...) -> Result

Fits a latent class model. `data` is any named columns: a `NamedTuple`, a `Dict`, a `DataFrame`.
`items` is a vector of names, or a string such as `"a,b,y1:y6"`. They are nominal unless listed
under `ordinal` or `continuous`. `LibLCA.options(:fit)` lists the other keywords.

Every analysis also takes `progress`: `true`, `false`, or a function of `(stage, done, total)`.

The tables include `fit`, `shares` and `profiles`, and `Model(result)` is the model.
"""
fit(data; options...) = analyse("fit", data, options)

"""
    select(data; items, classes, options...) -> Result

Compares numbers of classes, such as `1:8`. The table `fit` has a row for each, and `Model(result)`
is the recommended model. See [`fit`](@ref) and `LibLCA.options(:select)`.
"""
select(data; options...) = analyse("select", data, options)

"""
    effect(data; items, classes, treatment, confounders, options...) -> Result

Estimates a treatment's effect on class membership (Clouth et al. 2022). `confounders` are the
terms of the propensity model, such as `[:sex, "age^2", "age*sex"]`. The tables include `effects`,
`arm_shares`, `tests` and `balance`. See [`fit`](@ref) and `LibLCA.options(:effect)`.
"""
effect(data; options...) = analyse("effect", data, options)

"""
    regress(data; items, classes, covariates, options...) -> Result

Regresses class membership on covariates, allowing for errors of classification. The table
`coefficients` holds logits against class 1. See [`fit`](@ref) and `LibLCA.options(:regress)`.
"""
regress(data; options...) = analyse("regress", data, options)

"""
    outcome(data; items, classes, outcome, [treatment], [confounders], options...) -> Result

Estimates an outcome, or a treatment's effect on it, in each class (Zhang et al. 2018). The tables
include `outcomes`, `effects` and `tests`. See [`fit`](@ref) and `LibLCA.options(:outcome)`.
"""
outcome(data; options...) = analyse("outcome", data, options)

"""
    score(data; model, options...) -> Result

Classifies new rows with a `Model`, or the path of a saved one. The table `posterior` has a row for
each row of the data. See `LibLCA.options(:score)`.
"""
score(data; options...) = analyse("score", data, options)

"""
    simulate(; rows, options...) -> Result

Draws the table `data` from a `design` or a `model`. See `LibLCA.options(:simulate)`.
"""
simulate(; options...) = analyse("simulate", nothing, options)

"""
    study(; rows, replicates, options...) -> Result
    study(replicates) -> Result

Runs a simulation study of the estimators, or summarises the stacked tables `replicates` of its
parts. The table `study` gives bias, spread and coverage. See `LibLCA.options(:study)`.
"""
study(replicates=nothing; options...) = analyse("study", replicates, options)

precompile(run_analysis, (String, Any, Vector{Pair{Symbol,Any}}, Any))
for T in (Float64, Int, Bool, String), Cell in (T, Union{T,Missing})
    precompile(add_column, (Handle, Handle, String, Vector{Cell}, Vector{Float64}))
end
