openapi: 3.1.0
info:
  title: regressd
  description: |-
    Fits linear, logistic and other regressions to the table that you send, and serves their predictions.

    An option has the same name in the query, a JSON body and a form. In a query or a form, a list is comma-separated. Bodies may be gzip or zstd.
  license:
    name: MIT
    identifier: MIT
  version: 0.1.0
servers:
- url: .
  description: Wherever this document is served, under any prefix
paths:
  /v1/models:
    get:
      tags:
      - models
      summary: List models
      description: Short entries, newest first, of the models that pass every filter.
      operationId: list_models
      parameters:
      - name: limit
        in: query
        description: Models on a page.
        required: false
        schema:
          type: integer
          format: int32
          default: 100
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
          format: uuid
      - name: tag
        in: query
        description: 'Models with this tag, or with all of several: `git:3f2a,env:prod`.'
        required: false
        schema:
          type: string
          pattern: ':'
      - name: type
        in: query
        required: false
        schema:
          $ref: '#/components/schemas/ModelType'
      - name: target
        in: query
        description: The target column's name, exactly.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Part of an alias, the target, a feature or a tag, in any letter case.
        required: false
        schema:
          type: string
      - name: aliased
        in: query
        description: Whether an alias points to the model.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: A page of models
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelList'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '422':
          $ref: '#/components/responses/Unusable'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
    post:
      tags:
      - models
      summary: Fit a model
      description: |-
        Fits a regression to the table in the body, and stores it before answering. With
        `Accept: text/event-stream` the answer is a 200 of `progress` events, then `model` or `error`.
      operationId: fit
      parameters:
      - name: type
        in: query
        description: Required.
        required: false
        schema:
          $ref: '#/components/schemas/ModelType'
      - name: target
        in: query
        description: The column to predict.
        required: false
        schema:
          type: string
      - name: features
        in: query
        description: 'The columns to predict from. Default: all others, less indexes, empty columns and ids.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: exclude
        in: query
        description: Columns to leave out of the default features.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: formula
        in: query
        description: An R formula, in place of `target`, `features` and `exclude`.
        required: false
        schema:
          type: string
      - name: by
        in: query
        description: Columns. The model holds a fit for each combination of their values.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: curve
        in: query
        description: 'For `type=nonlinear`: a standard curve of one feature, in place of a formula.'
        required: false
        schema:
          $ref: '#/components/schemas/CurveType'
      - name: start
        in: query
        description: Every parameter of a nonlinear formula, as `name:value`, or `name` to search for its start.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: bounds
        in: query
        description: Limits on parameters, as `name:least:greatest`. An empty limit is none.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: intercept
        in: query
        description: Default true.
        required: false
        schema:
          type: boolean
      - name: categorical
        in: query
        description: Numeric columns to treat as levels.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: absorb
        in: query
        description: |-
          Columns whose levels get an effect each, but no row in `coefficients`. In a formula:
          `y ~ x | firm + year`.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: reference
        in: query
        description: 'Reference levels, as `column:level`. Default: the first level.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: missing
        in: query
        description: 'Default: drop incomplete rows, unless more than half would go.'
        required: false
        schema:
          $ref: '#/components/schemas/Missing'
      - name: method
        in: query
        description: Default `least_squares` for a linear model and `newton` for the others.
        required: false
        schema:
          $ref: '#/components/schemas/Method'
      - name: quantile
        in: query
        description: 'For `method=quantile`: the share of rows to lie below the fit. Default 0.5.'
        required: false
        schema:
          type: number
          format: double
      - name: variance_ratio
        in: query
        description: 'For Deming''s line: the variance of the errors in y over that of the errors in x.'
        required: false
        schema:
          type: number
          format: double
      - name: max_iterations
        in: query
        description: Default 100; 500 for a curve; 1,000 for Firth's and Huber's fits; 10,000 for gradient ascent.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: tolerance
        in: query
        description: The distance from the maximum to stop at. Default 1e-10; 1e-7 for gradient ascent.
        required: false
        schema:
          type: number
          format: double
      - name: learning_rate
        in: query
        description: 'The step of gradient ascent. Default: one that cannot diverge.'
        required: false
        schema:
          type: number
          format: double
      - name: link
        in: query
        description: Default `logit` for a logistic model, and `log` for counts and amounts.
        required: false
        schema:
          $ref: '#/components/schemas/Link'
      - name: power
        in: query
        description: 'Tweedie''s variance power: between 1 and 2, or above 2. Default 1.5.'
        required: false
        schema:
          type: number
          format: double
      - name: dispersion
        in: query
        description: |-
          `estimate` makes a Poisson or logistic model a quasi-likelihood fit, and takes `sigma` or
          `error_covariance` as known only up to a scale. Default `fixed`.
        required: false
        schema:
          $ref: '#/components/schemas/DispersionType'
      - name: exposure
        in: query
        description: The time or size that each row's mean is in proportion to. Its log is an offset.
        required: false
        schema:
          type: string
      - name: trials
        in: query
        description: 'For a logistic model: each row''s number of trials. The target then counts successes.'
        required: false
        schema:
          type: string
      - name: positive_class
        in: query
        description: The label whose probability is modelled.
        required: false
        schema:
          type: string
      - name: threshold
        in: query
        description: A row is positive when its probability is above this. Default 0.5.
        required: false
        schema:
          type: number
          format: double
      - name: weights
        in: query
        description: The column of R's weights, or an expression such as `1/x^2`.
        required: false
        schema:
          type: string
      - name: frequency
        in: query
        description: The column that says how many times each row counts.
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: The column of known standard deviations of y, or an expression.
        required: false
        schema:
          type: string
      - name: sigma_x
        in: query
        description: The column of known standard deviations of x, for York's line.
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: A column or an expression that is added to the score with a coefficient of one.
        required: false
        schema:
          type: string
      - name: error_covariance
        in: query
        description: The known covariance of the errors in y, n × n, in a JSON request.
        required: false
        schema:
          type: array
          items:
            type: array
            items:
              type: number
              format: double
        explode: false
      - name: covariance
        in: query
        description: The kind of standard errors. Default `classical`.
        required: false
        schema:
          $ref: '#/components/schemas/CovarianceType'
      - name: cluster
        in: query
        description: The column within whose values errors may be correlated, or two with a comma between.
        required: false
        schema:
          type: string
      - name: lags
        in: query
        description: 'For `covariance=hac`: how many rows apart errors may be correlated. Default: by the rows.'
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: time
        in: query
        description: 'For `covariance=hac`: the column that orders the rows. Default: the order sent.'
        required: false
        schema:
          type: string
      - name: confidence
        in: query
        description: The level of intervals. Default 0.95.
        required: false
        schema:
          type: number
          format: double
      - name: intervals
        in: query
        description: Where intervals and p-values come from. Default `wald`, but `profile` for separated terms.
        required: false
        schema:
          $ref: '#/components/schemas/Intervals'
      - name: penalty
        in: query
        description: 'Default: none.'
        required: false
        schema:
          $ref: '#/components/schemas/PenaltyType'
      - name: alpha
        in: query
        description: 'The penalty''s strength. Default: the best in cross-validation.'
        required: false
        schema:
          type: number
          format: double
      - name: l1_ratio
        in: query
        description: The lasso's share of an elastic net. Default 0.5.
        required: false
        schema:
          type: number
          format: double
      - name: standardize
        in: query
        description: Penalise the coefficients of columns with unit variance. Default true.
        required: false
        schema:
          type: boolean
      - name: folds
        in: query
        description: Cross-validate with this many random folds.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: fold_column
        in: query
        description: Cross-validate with one fold for each value of this column.
        required: false
        schema:
          type: string
      - name: seed
        in: query
        description: For the random folds. Default 0.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: strict
        in: query
        description: Refuse with a 422 where the default is to fall back and warn.
        required: false
        schema:
          type: boolean
      - name: alias
        in: query
        description: Points this alias at the new model.
        required: false
        schema:
          type: string
          pattern: ^[A-Za-z0-9._-]{1,128}$
      - name: replace
        in: query
        description: Moves the alias if it exists, which is otherwise a 409.
        required: false
        schema:
          type: boolean
      - name: tags
        in: query
        description: 'Pairs to find the model by: `git:3f2a,env:prod`, or in JSON an object.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: save
        in: query
        description: With false, the answer is a 200 whose `id` is null, and nothing is stored.
        required: false
        schema:
          type: boolean
          default: true
      - name: include
        in: query
        description: Parts that are left out by default.
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/ViewPart'
        explode: false
      - name: Idempotency-Key
        in: header
        description: Any text that is new for each request. A repeat gives the first one's model.
        required: false
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      - name: If-Match
        in: header
        description: The alias's `ETag`, or `*` for any. If the alias has moved, nothing changes.
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, nothing changes if the alias exists.
        required: false
        schema:
          type: string
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  type:
                    $ref: '#/components/schemas/ModelType'
                  target:
                    type: string
                  features:
                    type: array
                    items:
                      type: string
                  exclude:
                    type: array
                    items:
                      type: string
                  formula:
                    type: string
                  by:
                    type: array
                    items:
                      type: string
                  curve:
                    $ref: '#/components/schemas/CurveType'
                  start:
                    type: array
                    items:
                      type: string
                  bounds:
                    type: array
                    items:
                      type: string
                  intercept:
                    type: boolean
                  categorical:
                    type: array
                    items:
                      type: string
                  absorb:
                    type: array
                    items:
                      type: string
                  reference:
                    type: array
                    items:
                      type: string
                  missing:
                    $ref: '#/components/schemas/Missing'
                  method:
                    $ref: '#/components/schemas/Method'
                  quantile:
                    type: number
                    format: double
                  variance_ratio:
                    type: number
                    format: double
                  max_iterations:
                    type: integer
                    format: int32
                    minimum: 0
                  tolerance:
                    type: number
                    format: double
                  learning_rate:
                    type: number
                    format: double
                  link:
                    $ref: '#/components/schemas/Link'
                  power:
                    type: number
                    format: double
                  dispersion:
                    $ref: '#/components/schemas/DispersionType'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  trials:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  positive_class:
                    type: string
                  threshold:
                    type: number
                    format: double
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  frequency:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma_x:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  error_covariance:
                    type: array
                    items:
                      type: array
                      items:
                        type: number
                        format: double
                  covariance:
                    $ref: '#/components/schemas/CovarianceType'
                  cluster:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  lags:
                    type: integer
                    format: int32
                    minimum: 0
                  time:
                    type: string
                  confidence:
                    type: number
                    format: double
                  intervals:
                    $ref: '#/components/schemas/Intervals'
                  penalty:
                    $ref: '#/components/schemas/PenaltyType'
                  alpha:
                    type: number
                    format: double
                  l1_ratio:
                    type: number
                    format: double
                  standardize:
                    type: boolean
                  folds:
                    type: integer
                    format: int32
                    minimum: 0
                  fold_column:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  seed:
                    type: integer
                    format: int32
                    minimum: 0
                  strict:
                    type: boolean
                  alias:
                    type: string
                    pattern: ^[A-Za-z0-9._-]{1,128}$
                  replace:
                    type: boolean
                  tags:
                    anyOf:
                    - $ref: '#/components/schemas/Tags'
                    - type: array
                      items:
                        type: string
                  save:
                    type: boolean
                    default: true
                  include:
                    type: array
                    items:
                      $ref: '#/components/schemas/ViewPart'
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
              type: logistic
              target: pass
              alias: exams
              replace: true
              data:
                hours:
                - 0.5
                - 1
                - 1
                - 1.5
                - 1.5
                - 2
                - 2
                - 2.5
                - 2.5
                - 3
                - 3
                - 3.5
                - 4
                - 4
                - 4.5
                - 5
                - 5
                - 5.5
                pass:
                - 0
                - 0
                - 0
                - 0
                - 1
                - 0
                - 0
                - 1
                - 0
                - 1
                - 0
                - 1
                - 0
                - 1
                - 1
                - 1
                - 1
                - 1
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: Progress events, or with `save=false` the model
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
            text/plain:
              schema:
                type: string
            text/event-stream: {}
        '201':
          description: The model
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
            text/plain:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/TimedOut'
        '409':
          $ref: '#/components/responses/Conflict'
        '412':
          $ref: '#/components/responses/Moved'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/StoreFull'
      security:
      - key: []
      - {}
  /v1/models/{id}:
    get:
      tags:
      - models
      summary: Get a model
      operationId: get_model
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: include
        in: query
        description: Parts that are left out by default.
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/ViewPart'
        explode: false
      - name: group
        in: query
        description: 'For a model fitted with `by`: one group, by its value in each of those columns.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      responses:
        '200':
          description: The model
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
    delete:
      tags:
      - models
      summary: Delete a model
      description: A model that an alias points to cannot be deleted.
      operationId: delete_model
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      responses:
        '204':
          description: It is gone
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '409':
          $ref: '#/components/responses/Conflict'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/StoreFull'
      security:
      - key: []
      - {}
  /v1/models/{id}/groups:
    get:
      tags:
      - models
      summary: List a model's groups
      description: |-
        For a model that was fitted with `by`: each group's fit, in the order of the levels. JSON comes
        in pages. The other formats give one whole table, with a row for each group and term.
      operationId: list_groups
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: limit
        in: query
        description: Groups on a page of JSON.
        required: false
        schema:
          type: integer
          format: int32
          default: 100
          maximum: 1000
          minimum: 1
      - name: cursor
        in: query
        description: The `next` of the previous page.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The groups
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GroupPage'
            text/csv:
              schema:
                type: string
            application/x-ndjson: {}
            application/vnd.apache.arrow.stream: {}
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/predict:
    post:
      tags:
      - predictions
      summary: Predict
      description: One result for each row, in order. A row that cannot be scored gets `null` and a warning.
      operationId: predict
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: threshold
        in: query
        description: 'Default: the model''s.'
        required: false
        schema:
          type: number
          format: double
      - name: interval
        in: query
        description: Adds `lower` and `upper`.
        required: false
        schema:
          $ref: '#/components/schemas/Interval'
      - name: confidence
        in: query
        description: 'The level of the interval. Default: the model''s.'
        required: false
        schema:
          type: number
          format: double
      - name: include
        in: query
        description: The linear predictor, and the part of it that each term gives.
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/PredictionPart'
        explode: false
      - name: keep
        in: query
        description: Input columns to echo as they were sent, or `*` for all.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: weights
        in: query
        description: 'The column of the rows'' weights. Default: the one that the model was fitted with.'
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: 'The column of the rows'' standard deviations. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: 'The column of the rows'' offsets. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: 'The column of the rows'' exposures. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuse with a 422 where the default is to fall back and warn.
        required: false
        schema:
          type: boolean
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  threshold:
                    type: number
                    format: double
                  interval:
                    $ref: '#/components/schemas/Interval'
                  confidence:
                    type: number
                    format: double
                  include:
                    type: array
                    items:
                      $ref: '#/components/schemas/PredictionPart'
                  keep:
                    type: array
                    items:
                      type: string
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
            - hours: 1
            - hours: 3.5
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: One result for each row, in the format that `Accept` asks for
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RowAnswer'
            text/csv: {}
            application/x-ndjson: {}
            application/vnd.apache.arrow.stream: {}
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/evaluate:
    post:
      tags:
      - predictions
      summary: Evaluate
      description: Scores the model on rows whose outcomes are known.
      operationId: evaluate
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: threshold
        in: query
        description: 'Default: the model''s.'
        required: false
        schema:
          type: number
          format: double
      - name: include
        in: query
        description: Curves and tables for a logistic model, and each group's metrics for one fitted with `by`.
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/EvaluationPart'
        explode: false
      - name: false_positive_cost
        in: query
        description: With `false_negative_cost`, adds the cheapest threshold.
        required: false
        schema:
          type: number
          format: double
      - name: false_negative_cost
        in: query
        description: With `false_positive_cost`, adds the cheapest threshold.
        required: false
        schema:
          type: number
          format: double
      - name: weights
        in: query
        description: 'The column of the rows'' weights. Default: the one that the model was fitted with.'
        required: false
        schema:
          type: string
      - name: frequency
        in: query
        description: 'The column that says how many times each row counts. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: 'The column of the rows'' standard deviations. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: 'The column of the rows'' offsets. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: 'The column of the rows'' exposures. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: trials
        in: query
        description: 'The column of the rows'' numbers of trials. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuse with a 422 where the default is to fall back and warn.
        required: false
        schema:
          type: boolean
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  threshold:
                    type: number
                    format: double
                  include:
                    type: array
                    items:
                      $ref: '#/components/schemas/EvaluationPart'
                  false_positive_cost:
                    type: number
                    format: double
                  false_negative_cost:
                    type: number
                    format: double
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  frequency:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  trials:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
              x:
              - 1
              - 2
              - 3
              - 4
              y:
              - 0
              - 1
              - 0
              - 1
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The metrics
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
            text/plain:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/diagnose:
    post:
      tags:
      - predictions
      summary: Diagnose
      description: Each row's residual, leverage and Cook's distance. Send the rows that the model was fitted to.
      operationId: diagnose
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: keep
        in: query
        description: Input columns to echo as they were sent, or `*` for all.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: weights
        in: query
        description: 'The column of the rows'' weights. Default: the one that the model was fitted with.'
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: 'The column of the rows'' standard deviations. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: 'The column of the rows'' offsets. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: 'The column of the rows'' exposures. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: trials
        in: query
        description: 'The column of the rows'' numbers of trials. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuse with a 422 where the default is to fall back and warn.
        required: false
        schema:
          type: boolean
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  keep:
                    type: array
                    items:
                      type: string
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  trials:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
              x:
              - 1
              - 2
              - 3
              - 4
              y:
              - 0
              - 1
              - 0
              - 1
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: One result for each row, in the format that `Accept` asks for
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RowAnswer'
            text/csv: {}
            application/x-ndjson: {}
            application/vnd.apache.arrow.stream: {}
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/invert:
    post:
      tags:
      - predictions
      summary: Invert
      description: For a model of one feature, the `x` at which it predicts each `y`, with an interval.
      operationId: invert
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: interval
        in: query
        description: 'Default: `prediction` (y is one measurement) for a linear model, else `confidence`.'
        required: false
        schema:
          $ref: '#/components/schemas/Interval'
      - name: confidence
        in: query
        description: 'The level of the interval. Default: the model''s.'
        required: false
        schema:
          type: number
          format: double
      - name: keep
        in: query
        description: Input columns to echo as they were sent, or `*` for all.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: weights
        in: query
        description: 'The column of the rows'' weights. Default: the one that the model was fitted with.'
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: 'The column of the rows'' standard deviations. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: 'The column of the rows'' offsets. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: 'The column of the rows'' exposures. Default: the model''s.'
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuse with a 422 where the default is to fall back and warn.
        required: false
        schema:
          type: boolean
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  interval:
                    $ref: '#/components/schemas/Interval'
                  confidence:
                    type: number
                    format: double
                  keep:
                    type: array
                    items:
                      type: string
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
              y:
              - 0.5
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: One result for each row, in the format that `Accept` asks for
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RowAnswer'
            text/csv: {}
            application/x-ndjson: {}
            application/vnd.apache.arrow.stream: {}
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/effects:
    post:
      tags:
      - questions
      summary: Effects
      description: What each feature does to the prediction, averaged over the rows sent, with its interval.
      operationId: effects
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: features
        in: query
        description: 'The features whose effects are wanted. Default: all.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: by
        in: query
        description: Columns whose values divide the rows into subgroups, each with its own averages.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: reference
        in: query
        description: The levels to step from, as `column:level`. By default, the model's.
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: confidence
        in: query
        description: The level of intervals. By default, the model's.
        required: false
        schema:
          type: number
          format: double
      - name: weights
        in: query
        description: The column of weights for the average. By default the model's own, if the table has it.
        required: false
        schema:
          type: string
      - name: frequency
        in: query
        description: Likewise, the column that says how often each row occurred.
        required: false
        schema:
          type: string
      - name: trials
        in: query
        description: Likewise, the column of numbers of trials.
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: The column of offsets, for a model that was fitted with one.
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: The column of exposures, likewise.
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuses rows that cannot be scored, instead of leaving them out.
        required: false
        schema:
          type: boolean
      - name: group
        in: query
        description: 'For a model fitted with `by`: one group, by its value in each of those columns.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  features:
                    type: array
                    items:
                      type: string
                  by:
                    type: array
                    items:
                      type: string
                  reference:
                    type: array
                    items:
                      type: string
                  confidence:
                    type: number
                    format: double
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  frequency:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  trials:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  group:
                    type: array
                    items:
                      type: string
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
            - hours: 1
            - hours: 3.5
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The average effects
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Effects'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/test:
    post:
      tags:
      - questions
      summary: Test hypotheses
      description: Estimates contrasts of the coefficients, and tests each of them and all together.
      operationId: test
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: group
        in: query
        description: 'For a model fitted with `by`: one group, by its value in each of those columns.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TestOptions'
            example:
              hypotheses:
              - hours = 1
        required: true
      responses:
        '200':
          description: The estimates and tests
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HypothesisTests'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/compare:
    post:
      tags:
      - questions
      summary: Compare models
      description: |-
        Without a body, tests each model against the one before: they must be nested, and fitted on the
        same rows. With labelled rows, scores them all and gives each one's differences from the first.
      operationId: compare
      parameters:
      - name: models
        in: query
        description: Two or more ids or aliases. It must be in the query.
        required: true
        schema:
          type: array
          items:
            type: string
        example:
        - exams
        - exams
        explode: false
      - name: confidence
        in: query
        description: The level of the differences' intervals. Default 0.95.
        required: false
        schema:
          type: number
          format: double
      - name: cluster
        in: query
        description: |-
          The column within whose values rows may be correlated. By default that of a model with
          clustered errors, if the table has it.
        required: false
        schema:
          type: string
      - name: threshold
        in: query
        description: A row is positive when its probability is above this. By default, the model's.
        required: false
        schema:
          type: number
          format: double
      - name: weights
        in: query
        description: The column of weights. By default the model's own, if the table has it.
        required: false
        schema:
          type: string
      - name: frequency
        in: query
        description: Likewise, the column that says how often each row occurred.
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: Likewise, the column of known standard deviations.
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: The column of offsets, for a model that was fitted with one.
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: The column of exposures, likewise.
        required: false
        schema:
          type: string
      - name: trials
        in: query
        description: The column of numbers of trials, likewise.
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuses rows that cannot be scored, instead of leaving them out.
        required: false
        schema:
          type: boolean
      - name: group
        in: query
        description: 'For a model fitted with `by`: one group, by its value in each of those columns.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  models:
                    type: array
                    items:
                      type: string
                  confidence:
                    type: number
                    format: double
                  cluster:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  threshold:
                    type: number
                    format: double
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  frequency:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  trials:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  group:
                    type: array
                    items:
                      type: string
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
              x:
              - 1
              - 2
              - 3
              - 4
              y:
              - 0
              - 1
              - 0
              - 1
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The tests, or the metrics
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/plot:
    post:
      tags:
      - reports
      summary: Plot
      description: One SVG of the model and the labelled rows sent. `kind=coefficients` needs no body.
      operationId: plot
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: kind
        in: query
        description: By default, the one that suits the model.
        required: false
        schema:
          type: string
          enum:
          - fit
          - boundary
          - predicted
          - residuals
          - qq
          - coefficients
          - roc
          - calibration
      - name: feature
        in: query
        description: The feature along the horizontal axis. By default, the one that moves predictions most.
        required: false
        schema:
          type: string
      - name: by
        in: query
        description: |-
          A second feature: for `fit` a category with a curve for each level, for `boundary` the
          vertical axis.
        required: false
        schema:
          type: string
      - name: width
        in: query
        description: A plot's width in pixels. Default 520. Its text keeps its size.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 1200
          minimum: 320
      - name: threshold
        in: query
        description: A row is positive when its probability is above this. By default, the model's.
        required: false
        schema:
          type: number
          format: double
      - name: weights
        in: query
        description: The column of weights. By default the model's own, if the table has it.
        required: false
        schema:
          type: string
      - name: frequency
        in: query
        description: Likewise, the column that says how often each row occurred.
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: Likewise, the column of known standard deviations.
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: The column of offsets, for a model that was fitted with one.
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: The column of exposures, likewise.
        required: false
        schema:
          type: string
      - name: trials
        in: query
        description: The column of numbers of trials, likewise.
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuses rows that cannot be scored, instead of leaving them out.
        required: false
        schema:
          type: boolean
      - name: group
        in: query
        description: 'For a model fitted with `by`: one group, by its value in each of those columns.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  kind:
                    type: string
                    enum:
                    - fit
                    - boundary
                    - predicted
                    - residuals
                    - qq
                    - coefficients
                    - roc
                    - calibration
                  feature:
                    type: string
                  by:
                    type: string
                  width:
                    type: integer
                    format: int32
                    maximum: 1200
                    minimum: 320
                  threshold:
                    type: number
                    format: double
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  frequency:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  trials:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  group:
                    type: array
                    items:
                      type: string
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
              x:
              - 1
              - 2
              - 3
              - 4
              y:
              - 0
              - 1
              - 0
              - 1
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The plot
          content:
            image/svg+xml: {}
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/{id}/report:
    post:
      tags:
      - reports
      summary: Report
      description: |-
        One self-contained HTML page: the equation, coefficients, metrics and warnings, with every plot
        that suits the model and the labelled rows sent. Without a body it has the coefficients' alone.
      operationId: report
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: feature
        in: query
        description: The feature along the horizontal axis. By default, the one that moves predictions most.
        required: false
        schema:
          type: string
      - name: by
        in: query
        description: |-
          A second feature: for `fit` a category with a curve for each level, for `boundary` the
          vertical axis.
        required: false
        schema:
          type: string
      - name: width
        in: query
        description: A plot's width in pixels. Default 520. Its text keeps its size.
        required: false
        schema:
          type: integer
          format: int32
          maximum: 1200
          minimum: 320
      - name: threshold
        in: query
        description: A row is positive when its probability is above this. By default, the model's.
        required: false
        schema:
          type: number
          format: double
      - name: weights
        in: query
        description: The column of weights. By default the model's own, if the table has it.
        required: false
        schema:
          type: string
      - name: frequency
        in: query
        description: Likewise, the column that says how often each row occurred.
        required: false
        schema:
          type: string
      - name: sigma
        in: query
        description: Likewise, the column of known standard deviations.
        required: false
        schema:
          type: string
      - name: offset
        in: query
        description: The column of offsets, for a model that was fitted with one.
        required: false
        schema:
          type: string
      - name: exposure
        in: query
        description: The column of exposures, likewise.
        required: false
        schema:
          type: string
      - name: trials
        in: query
        description: The column of numbers of trials, likewise.
        required: false
        schema:
          type: string
      - name: strict
        in: query
        description: Refuses rows that cannot be scored, instead of leaving them out.
        required: false
        schema:
          type: boolean
      - name: group
        in: query
        description: 'For a model fitted with `by`: one group, by its value in each of those columns.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  feature:
                    type: string
                  by:
                    type: string
                  width:
                    type: integer
                    format: int32
                    maximum: 1200
                    minimum: 320
                  threshold:
                    type: number
                    format: double
                  weights:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  frequency:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  sigma:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  offset:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  exposure:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  trials:
                    type:
                    - string
                    - array
                    items:
                      $ref: '#/components/schemas/Cell'
                  strict:
                    type: boolean
                  group:
                    type: array
                    items:
                      type: string
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
              x:
              - 1
              - 2
              - 3
              - 4
              y:
              - 0
              - 1
              - 0
              - 1
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The report
          content:
            text/html: {}
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/inspect:
    post:
      tags:
      - tables
      summary: Inspect a table
      description: Each column's name, type, missing cells and levels, as a fit would read them.
      operationId: inspect
      requestBody:
        content:
          application/json:
            schema:
              anyOf:
              - type: object
                title: Options beside the table
                properties:
                  data:
                    $ref: '#/components/schemas/AnyTable'
                  columns:
                    type: array
                    items:
                      type: string
                  x:
                    type: array
                    items:
                      anyOf:
                      - $ref: '#/components/schemas/Cell'
                      - type: array
                        items:
                          $ref: '#/components/schemas/Cell'
                  y:
                    type: array
                    items:
                      $ref: '#/components/schemas/Cell'
              - $ref: '#/components/schemas/AnyTable'
            example:
            - hours: 1
              school: north
            - hours: null
              school: south
          multipart/form-data:
            schema:
              type: object
              required:
              - data
              description: Any option of the query may be a field instead
              additionalProperties:
                type: string
              properties:
                data:
                  type: string
                  format: binary
          text/csv:
            schema:
              type: string
          text/tab-separated-values:
            schema:
              type: string
          application/x-ndjson:
            schema:
              type: string
          application/vnd.apache.arrow.stream:
            schema:
              type: string
              format: binary
          application/vnd.apache.arrow.file:
            schema:
              type: string
              format: binary
          application/vnd.apache.parquet:
            schema:
              type: string
              format: binary
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The columns
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspection'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/TimedOut'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
      parameters:
      - $ref: '#/components/parameters/delimiter'
      - $ref: '#/components/parameters/decimal'
      - $ref: '#/components/parameters/header'
      - $ref: '#/components/parameters/header_row'
      - $ref: '#/components/parameters/skip_rows'
      - $ref: '#/components/parameters/sheet'
      - $ref: '#/components/parameters/na_values'
      - $ref: '#/components/parameters/date_format'
      - $ref: '#/components/parameters/case_sensitive'
  /v1/models/{id}/export:
    get:
      tags:
      - models
      summary: Export a model
      operationId: export
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      - name: format
        in: query
        description: '`json` is exact, and can be imported. `onnx` and `sql` take raw columns and run elsewhere.'
        required: false
        schema:
          type: string
          enum:
          - json
          - onnx
          - sql
      - name: output
        in: query
        description: |-
          For `sql`: what the expression gives. Default: `probabilities` for a logistic model, and
          `predictions` for the others.
        required: false
        schema:
          type: string
          description: A list of the answer of `predict`.
          enum:
          - predictions
          - probabilities
          - scores
      - name: class
        in: query
        description: 'For `sql`: the class of a multinomial model whose probability or score to give.'
        required: false
        schema:
          type: string
      - name: dialect
        in: query
        description: 'For `sql`: how columns are quoted and dates are read. Default: `postgresql`.'
        required: false
        schema:
          type: string
          description: They differ in quoting, in the names of types, and in how a date becomes a number.
          enum:
          - postgresql
          - sqlite
          - duckdb
          - spark
      - name: group
        in: query
        description: 'For a model fitted with `by`: one group, by its value in each of those columns.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      responses:
        '200':
          description: The model
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Export'
            application/octet-stream: {}
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '413':
          $ref: '#/components/responses/TooLarge'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/models/import:
    post:
      tags:
      - models
      summary: Import a model
      description: Takes a JSON export, checks it, and stores it under a new id.
      operationId: import
      parameters:
      - name: alias
        in: query
        description: Points this alias at the new model.
        required: false
        schema:
          type: string
          pattern: ^[A-Za-z0-9._-]{1,128}$
      - name: replace
        in: query
        description: Moves the alias if it exists, which is otherwise a 409.
        required: false
        schema:
          type: boolean
      - name: tags
        in: query
        description: 'Pairs to find the model by: `git:3f2a,env:prod`, or in JSON an object.'
        required: false
        schema:
          type: array
          items:
            type: string
        explode: false
      - name: save
        in: query
        description: With false, the answer is a 200 whose `id` is null, and nothing is stored.
        required: false
        schema:
          type: boolean
          default: true
      - name: include
        in: query
        description: Parts that are left out by default.
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/ViewPart'
        explode: false
      - name: Idempotency-Key
        in: header
        description: Any text that is new for each request. A repeat gives the first one's model.
        required: false
        schema:
          type: string
          pattern: ^[ -~]{1,255}$
      - name: If-Match
        in: header
        description: The alias's `ETag`, or `*` for any. If the alias has moved, nothing changes.
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, nothing changes if the alias exists.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Export'
            example:
              format: regressd-model
              version: 1
              model:
                options:
                  type: linear
                method: least_squares
                rules: {}
                target:
                  name: y
                  column_type: number
                  response:
                  - column: 0
                  classes: null
                features:
                - x
                columns:
                - x
                - y
                ranges:
                - - 1
                  - 4
                relation: null
                predictor:
                  encoding:
                    inputs:
                    - name: x
                      kind:
                        numeric:
                          column_type: number
                          fill: null
                    factors:
                    - numeric:
                      - column: 0
                    terms:
                    - - factor: 0
                        every_level: false
                    intercept: true
                    cells: []
                  centres:
                  - 0
                  - 3
                  coefficients:
                  - 6.1
                  - 2.2
                estimates:
                - -0.5
                - 2.2
                uncertainty:
                  covariance:
                    root: AAAAAAAA4D/Z7b/FJZ/MP9ntv8Uln9w/
                    scale: 0.9486832980505138
                    df: 2
                  bread: null
                  noise: 0.9486832980505138
                  undetermined: []
                  inflation:
                  - null
                  - 1
                  term_tests: []
                metrics:
                  r_squared: 0.9307692307692308
                  rmse: 0.6708203932499369
                  mae: 0.55
                  adjusted_r_squared: 0.8961538461538462
                  residual_std_error: 0.9486832980505138
                  df_residual: 2
                  f_statistic: 26.8888888888889
                  f_p_value: 0.03523617876226784
                  log_likelihood: -4.078738740383147
                  aic: 14.157477480766294
                  bic: 12.316360564125965
                  scale: y
                rows:
                  received: 4
                  used: 4
                converged: true
                iterations: 1
                other_root: null
                cross_validation: null
                warnings: []
        required: true
      responses:
        '200':
          description: With `save=false`, the model
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
            text/plain:
              schema:
                type: string
        '201':
          description: The model
          headers:
            Location:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
            text/plain:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '408':
          $ref: '#/components/responses/TimedOut'
        '409':
          $ref: '#/components/responses/Conflict'
        '412':
          $ref: '#/components/responses/Moved'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/StoreFull'
      security:
      - key: []
      - {}
  /v1/aliases:
    get:
      tags:
      - aliases
      summary: List aliases
      operationId: list_aliases
      responses:
        '200':
          description: Every alias, by name
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AliasList'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '422':
          $ref: '#/components/responses/Unusable'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
  /v1/aliases/{name}:
    get:
      tags:
      - aliases
      summary: Get an alias
      operationId: get_alias
      parameters:
      - name: name
        in: path
        description: Letters, digits, `.`, `_` and `-`.
        required: true
        schema:
          type: string
          pattern: ^[A-Za-z0-9._-]{1,128}$
        example: exams
      responses:
        '200':
          description: The alias
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
      security:
      - key: []
      - {}
    put:
      tags:
      - aliases
      summary: Create or move an alias
      description: 'The switch is atomic: each prediction comes wholly from the old model or the new.'
      operationId: put_alias
      parameters:
      - name: name
        in: path
        description: Letters, digits, `.`, `_` and `-`.
        required: true
        schema:
          type: string
          pattern: ^[A-Za-z0-9._-]{1,128}$
        example: exams
      - name: If-Match
        in: header
        description: The alias's `ETag`, or `*` for any. If the alias has moved, nothing changes.
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, nothing changes if the alias exists.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AliasTarget'
        required: true
      responses:
        '200':
          description: The alias
          headers:
            ETag:
              schema:
                type: string
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        '400':
          $ref: '#/components/responses/Malformed'
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '408':
          $ref: '#/components/responses/TimedOut'
        '412':
          $ref: '#/components/responses/Moved'
        '413':
          $ref: '#/components/responses/TooLarge'
        '415':
          $ref: '#/components/responses/Unsupported'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/StoreFull'
      security:
      - key: []
      - {}
    delete:
      tags:
      - aliases
      summary: Delete an alias
      description: Its model stays.
      operationId: delete_alias
      parameters:
      - name: name
        in: path
        description: Letters, digits, `.`, `_` and `-`.
        required: true
        schema:
          type: string
          pattern: ^[A-Za-z0-9._-]{1,128}$
        example: exams
      - name: If-Match
        in: header
        description: The alias's `ETag`, or `*` for any. If the alias has moved, nothing changes.
        required: false
        schema:
          type: string
      - name: If-None-Match
        in: header
        description: With `*`, nothing changes if the alias exists.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
        '404':
          $ref: '#/components/responses/NotFound'
        '412':
          $ref: '#/components/responses/Moved'
        '422':
          $ref: '#/components/responses/Unusable'
        '500':
          $ref: '#/components/responses/Damaged'
        '503':
          $ref: '#/components/responses/Unavailable'
        '507':
          $ref: '#/components/responses/StoreFull'
      security:
      - key: []
      - {}
  /v2:
    get:
      tags:
      - inference protocol
      summary: Server metadata
      operationId: v2_server
      responses:
        '200':
          description: What the server is
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerMetadata'
        default:
          description: Why a request was refused. The protocol's clients read this, not a problem document.
          content:
            application/json:
              schema:
                type: object
                description: Why a request was refused. The protocol's clients read this, not a problem document.
                required:
                - error
                properties:
                  error:
                    type: string
      security:
      - key: []
      - {}
  /v2/health/live:
    get:
      tags:
      - inference protocol
      summary: Server liveness
      operationId: v2_live
      responses:
        '200':
          description: The process answers
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Live'
      security: []
  /v2/health/ready:
    get:
      tags:
      - inference protocol
      summary: Server readiness
      operationId: v2_ready
      responses:
        '200':
          description: Send it requests
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ready'
        default:
          description: Why a request was refused. The protocol's clients read this, not a problem document.
          content:
            application/json:
              schema:
                type: object
                description: Why a request was refused. The protocol's clients read this, not a problem document.
                required:
                - error
                properties:
                  error:
                    type: string
      security: []
  /v2/models/{id}:
    get:
      tags:
      - inference protocol
      summary: Model metadata
      operationId: v2_model
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      responses:
        '200':
          description: Its tensors
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelMetadata'
        default:
          description: Why a request was refused. The protocol's clients read this, not a problem document.
          content:
            application/json:
              schema:
                type: object
                description: Why a request was refused. The protocol's clients read this, not a problem document.
                required:
                - error
                properties:
                  error:
                    type: string
      security:
      - key: []
      - {}
  /v2/models/{id}/ready:
    get:
      tags:
      - inference protocol
      summary: Model readiness
      operationId: v2_model_ready
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      responses:
        '200':
          description: The model exists
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Ready'
        default:
          description: Why a request was refused. The protocol's clients read this, not a problem document.
          content:
            application/json:
              schema:
                type: object
                description: Why a request was refused. The protocol's clients read this, not a problem document.
                required:
                - error
                properties:
                  error:
                    type: string
      security:
      - key: []
      - {}
  /v2/models/{id}/infer:
    post:
      tags:
      - inference protocol
      summary: Infer
      description: |-
        With the header `Inference-Header-Content-Length`, binary tensors follow that many bytes of
        JSON, in the request and in the answer.
      operationId: v2_infer
      parameters:
      - name: id
        in: path
        description: A model's id or alias.
        required: true
        schema:
          type: string
        example: exams
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InferenceRequest'
            example:
              inputs:
              - name: hours
                shape:
                - 2
                - 1
                datatype: FP64
                data:
                - 1
                - 3.5
        required: true
      responses:
        '200':
          description: One tensor for each output
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceAnswer'
            application/octet-stream: {}
        default:
          description: Why a request was refused. The protocol's clients read this, not a problem document.
          content:
            application/json:
              schema:
                type: object
                description: Why a request was refused. The protocol's clients read this, not a problem document.
                required:
                - error
                properties:
                  error:
                    type: string
      security:
      - key: []
      - {}
  /healthz:
    get:
      tags:
      - operations
      summary: Liveness
      operationId: health
      responses:
        '200':
          description: The process answers
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
      security: []
  /readyz:
    get:
      tags:
      - operations
      summary: Readiness
      description: Fails from SIGTERM on. It stays up while the store is down, since cached models still predict.
      operationId: ready
      responses:
        '200':
          description: Send it requests
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          $ref: '#/components/responses/Unavailable'
      security: []
  /metrics:
    get:
      tags:
      - operations
      summary: Prometheus metrics
      operationId: metrics
      responses:
        '200':
          description: The text exposition format
          content:
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/Unauthorized'
        '403':
          $ref: '#/components/responses/Forbidden'
      security:
      - key: []
      - {}
components:
  schemas:
    AbsorbedColumn:
      type: object
      description: A column whose levels have an effect each.
      required:
      - name
      - levels
      properties:
        name:
          type: string
        levels:
          type: integer
          minimum: 0
    Alias:
      type: object
      required:
      - name
      - model
      properties:
        name:
          type: string
          description: Letters, digits, `.`, `_` and `-`.
        model:
          type: string
          description: The id of the model that it points to.
    AliasList:
      type: object
      required:
      - aliases
      properties:
        aliases:
          type: array
          items:
            $ref: '#/components/schemas/Alias'
    AliasTarget:
      type: object
      required:
      - model
      properties:
        model:
          type: string
          description: A model's id, or another alias for the model that that points to now.
          example: exams
      additionalProperties: false
    AnyTable:
      anyOf:
      - title: Records
        type: array
        items:
          type: object
          additionalProperties:
            $ref: '#/components/schemas/Cell'
      - title: Columns
        type: object
        additionalProperties:
          anyOf:
          - type: array
            items:
              $ref: '#/components/schemas/Cell'
          - type: object
            additionalProperties:
              $ref: '#/components/schemas/Cell'
      - title: Rows, with `columns` beside them
        type: array
        items:
          type: array
          items:
            $ref: '#/components/schemas/Cell'
      - title: One record
        type: object
        additionalProperties:
          $ref: '#/components/schemas/Cell'
    Boundary:
      type: object
      description: Where a logistic model changes its answer.
      properties:
        score:
          type:
          - number
          - 'null'
          format: double
          description: The linear predictor at the threshold.
        at:
          type:
          - number
          - 'null'
          format: double
          description: The value at which a lone numeric feature reaches it.
    Brief:
      type: object
      description: A model's entry in a list.
      required:
      - type
      - method
      - target
      - features
      - rows
      properties:
        type:
          $ref: '#/components/schemas/ModelType'
        method:
          $ref: '#/components/schemas/Method'
        target:
          type: string
        features:
          type: array
          items:
            type: string
        rows:
          $ref: '#/components/schemas/RowCounts'
    ByTerm:
      type: object
      description: A number for each term, by name.
      additionalProperties:
        type:
        - number
        - 'null'
        format: double
      propertyNames:
        type: string
    CalibrationBin:
      type: object
      description: The rows whose probability lies from `lower` up to `upper`.
      required:
      - lower
      - upper
      - count
      - predicted
      - observed
      properties:
        lower:
          type: number
          format: double
        upper:
          type: number
          format: double
        count:
          type: number
          format: double
          description: Their total weight.
        predicted:
          type: number
          format: double
          description: Their mean probability, and the share of them that is positive.
        observed:
          type: number
          format: double
    CellRules:
      type: object
      description: How cells are read. A model remembers these and applies them at predict.
      properties:
        na_values:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Replaces the default spellings of a missing cell. Numbers match by value.
        date_format:
          type:
          - string
          - 'null'
          description: How dates are written, such as `%d/%m/%Y`.
        case_sensitive:
          type:
          - boolean
          - 'null'
          description: Whether levels that differ only in letter case are different levels.
    Code:
      type: string
      description: What went wrong, as a stable name that programs can match on.
      enum:
      - malformed_body
      - unsupported_media_type
      - unknown_option
      - invalid_option
      - invalid_formula
      - invalid_table
      - ambiguous_data
      - invalid_value
      - unknown_column
      - duplicate_column
      - not_enough_data
      - invalid_target
      - no_solution
      - too_many_terms
      - invalid_model
      - rows_dropped
      - collinear
      - separation
      - infinite_theta
      - not_converged
      - levels_merged
      - hidden_rows
      - indefinite_covariance
      - column_ignored
      - positive_class_assumed
      - missing_value
      - unseen_level
      - group_failed
      - extrapolation
      - unbounded_interval
      - imputed
      - suspect_column
      - at_bound
      - overdispersion
      - unauthorized
      - forbidden
      - not_found
      - method_not_allowed
      - slow_client
      - deadline_exceeded
      - cancelled
      - alias_exists
      - alias_moved
      - idempotency_key_reused
      - model_in_use
      - too_large
      - overloaded
      - shutting_down
      - store_unavailable
      - store_full
      - damaged_model
      - internal
    Coefficient:
      allOf:
      - $ref: '#/components/schemas/OddsRatio'
      - $ref: '#/components/schemas/RateRatio'
      - type: object
        required:
        - term
        properties:
          class:
            oneOf:
            - $ref: '#/components/schemas/Label'
              description: Of a multinomial model.
            - type: 'null'
          term:
            type: string
          estimate:
            type:
            - number
            - 'null'
            format: double
          std_error:
            type:
            - number
            - 'null'
            format: double
          statistic:
            type:
            - number
            - 'null'
            format: double
            description: t or z.
          p_value:
            type:
            - number
            - 'null'
            format: double
          lower:
            type:
            - number
            - 'null'
            format: double
          upper:
            type:
            - number
            - 'null'
            format: double
          interval:
            oneOf:
            - $ref: '#/components/schemas/Intervals'
              description: Where `p_value`, `lower` and `upper` come from. Null without a standard error.
            - type: 'null'
          vif:
            type:
            - number
            - 'null'
            format: double
            description: 'Of a linear model: the variance inflation factor.'
      description: One row of the coefficient table. What is undefined is null.
    ColumnContent:
      type: string
      enum:
      - number
      - boolean
      - date
      - text
      - empty
      - invalid
    ColumnSummary:
      type: object
      required:
      - name
      - type
      - missing
      - index
      properties:
        name:
          type: string
        type:
          $ref: '#/components/schemas/ColumnContent'
        missing:
          type: integer
          description: How many cells are missing.
          minimum: 0
        levels:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Label'
          description: 'The distinct values in order: up to 1,000 for text and 20 for numbers, else null.'
        distinct:
          type:
          - integer
          - 'null'
          description: How many distinct values there are; null for numbers with more than 20.
          minimum: 0
        index:
          type: boolean
          description: Whether it holds row names, which are not a feature by default.
        ignored:
          type:
          - string
          - 'null'
          description: Why else it is not a feature by default.
        min:
          type:
          - number
          - 'null'
          format: double
          description: The least of its numbers. A date is in days since 1970.
        max:
          type:
          - number
          - 'null'
          format: double
          description: The greatest.
        unit:
          type:
          - string
          - 'null'
          description: The unit or currency that its numbers are written with.
        problem:
          type:
          - string
          - 'null'
    Comparison:
      oneOf:
      - type: object
        description: 'Without rows: each model against the one before.'
        required:
        - tests
        properties:
          tests:
            type: array
            items:
              $ref: '#/components/schemas/NestedTest'
      - type: object
        description: On the rows that all the models can score.
        required:
        - rows
        - models
        - warnings
        properties:
          rows:
            $ref: '#/components/schemas/RowCounts'
          models:
            type: array
            items:
              $ref: '#/components/schemas/Standing'
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
    Contrast:
      allOf:
      - $ref: '#/components/schemas/WaldEstimate'
      - type: object
        required:
        - hypothesis
        properties:
          hypothesis:
            type: string
      description: A hypothesis's left side less its right.
    CovarianceType:
      type: string
      enum:
      - classical
      - hc0
      - hc1
      - hc2
      - hc3
      - hac
    CrossValidation:
      type: object
      description: How the model does on rows that it was not fitted to.
      required:
      - folds
      - rows
      - metrics
      properties:
        folds:
          type: integer
          minimum: 0
        rows:
          type: integer
          description: The rows that were scored.
          minimum: 0
        metrics:
          $ref: '#/components/schemas/Metrics'
          description: Of the pooled out-of-fold predictions.
        alpha:
          type:
          - number
          - 'null'
          format: double
          description: The one with the least loss, when it was not given.
        path:
          type: array
          items:
            $ref: '#/components/schemas/PathPoint'
    CurveType:
      type: string
      enum:
      - logistic4
      - michaelis_menten
      - exponential
    Cut:
      type: object
      description: The result of calling a row positive when its probability is above `threshold`.
      required:
      - threshold
      - true_positive
      - false_positive
      - true_negative
      - false_negative
      properties:
        threshold:
          type: number
          format: double
        true_positive:
          type: number
          format: double
        false_positive:
          type: number
          format: double
        true_negative:
          type: number
          format: double
        false_negative:
          type: number
          format: double
        precision:
          type:
          - number
          - 'null'
          format: double
        recall:
          type:
          - number
          - 'null'
          format: double
        cost:
          type:
          - number
          - 'null'
          format: double
          description: The total cost of the mistakes, when costs are given.
    Datatype:
      type: string
      description: The type of a tensor's elements. `BYTES` are UTF-8 text.
      enum:
      - BOOL
      - UINT8
      - UINT16
      - UINT32
      - UINT64
      - INT8
      - INT16
      - INT32
      - INT64
      - FP32
      - FP64
      - BYTES
    Described:
      oneOf:
      - $ref: '#/components/schemas/Summary'
      - $ref: '#/components/schemas/GroupedSummary'
      description: Either kind, as the API shows it.
    DispersionType:
      type: string
      enum:
      - fixed
      - estimate
    Effect:
      allOf:
      - $ref: '#/components/schemas/WaldEstimate'
      - type: object
        required:
        - feature
        - kind
        properties:
          by:
            type: object
            description: The subgroup's value in each column of `by`.
          feature:
            type: string
          class:
            oneOf:
            - $ref: '#/components/schemas/Label'
              description: 'Of a multinomial model: the class whose probability changes.'
            - type: 'null'
          kind:
            $ref: '#/components/schemas/EffectKind'
          level:
            oneOf:
            - $ref: '#/components/schemas/Label'
              description: 'Of a categorical feature: the level that the step is to, and the one that it is from.'
            - type: 'null'
          reference:
            oneOf:
            - $ref: '#/components/schemas/Label'
            - type: 'null'
    EffectKind:
      type: string
      enum:
      - slope
      - step
    Effects:
      type: object
      required:
      - effects
      - scale
      - rows
      - warnings
      properties:
        effects:
          type: array
          items:
            $ref: '#/components/schemas/Effect'
          description: By subgroup, then feature, class and level.
        scale:
          type: string
          description: 'What the effects are on: `probability`, or the target as predictions have it.'
        rows:
          $ref: '#/components/schemas/RowCounts'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    Entry:
      allOf:
      - $ref: '#/components/schemas/Brief'
        default: null
      - type: object
        properties:
          tags:
            $ref: '#/components/schemas/Tags'
            default: {}
          formula:
            type:
            - string
            - 'null'
            description: As it was given. Null for a model that was fitted without one.
            default: null
          metrics:
            type: object
            description: 'One of the model''s `metrics`: `r_squared`, `auc`, `accuracy` or `deviance_explained`.'
            default: {}
            additionalProperties:
              type: number
              format: double
            propertyNames:
              type: string
          groups:
            oneOf:
            - $ref: '#/components/schemas/GroupCounts'
              description: Of a model that was fitted with `by`, whose `metrics` are then empty.
            - type: 'null'
            default: null
      description: Entries of release 0.1.0 are a bare `Brief`.
    EvaluateOptions:
      type: object
      description: How to judge a model on labelled rows.
      properties:
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: 'Default: the model''s.'
        include:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/EvaluationPart'
          description: Curves and tables for a logistic model, and each group's metrics for one fitted with `by`.
        false_positive_cost:
          type:
          - number
          - 'null'
          format: double
          description: With `false_negative_cost`, adds the cheapest threshold.
        false_negative_cost:
          type:
          - number
          - 'null'
          format: double
          description: With `false_positive_cost`, adds the cheapest threshold.
        weights:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' weights. Default: the one that the model was fitted with.'
        frequency:
          type:
          - string
          - 'null'
          description: 'The column that says how many times each row counts. Default: the model''s.'
        sigma:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' standard deviations. Default: the model''s.'
        offset:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' offsets. Default: the model''s.'
        exposure:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' exposures. Default: the model''s.'
        trials:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' numbers of trials. Default: the model''s.'
        strict:
          type:
          - boolean
          - 'null'
          description: Refuse with a 422 where the default is to fall back and warn.
    Evaluation:
      type: object
      required:
      - metrics
      - rows
      - warnings
      properties:
        metrics:
          $ref: '#/components/schemas/Metrics'
        rows:
          $ref: '#/components/schemas/RowCounts'
        best_threshold:
          type:
          - number
          - 'null'
          format: double
          description: The threshold at which the mistakes cost least, and that cost.
        best_cost:
          type:
          - number
          - 'null'
          format: double
        roc:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/RocPoint'
        calibration:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/CalibrationBin'
        thresholds:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Cut'
        groups:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/GroupEvaluation'
          description: 'With `include=groups`: those that had rows, in the order of their levels.'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    EvaluationPart:
      type: string
      enum:
      - roc
      - calibration
      - thresholds
      - groups
    Export:
      type: object
      description: A model, complete and exact, for another regressd to import.
      required:
      - format
      - version
      - model
      properties:
        format:
          type: string
          example: regressd-model
        version:
          type: integer
          format: int32
          example: 2
          minimum: 0
        grouped:
          type: boolean
          description: Present and true for a model that was fitted with `by`.
        model:
          type: object
    FitOptions:
      type: object
      description: What to fit, and how.
      properties:
        type:
          oneOf:
          - $ref: '#/components/schemas/ModelType'
            description: Required.
          - type: 'null'
        target:
          type:
          - string
          - 'null'
          description: The column to predict.
        features:
          type:
          - array
          - 'null'
          items:
            type: string
          description: 'The columns to predict from. Default: all others, less indexes, empty columns and ids.'
        exclude:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Columns to leave out of the default features.
        formula:
          type:
          - string
          - 'null'
          description: An R formula, in place of `target`, `features` and `exclude`.
        by:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Columns. The model holds a fit for each combination of their values.
        curve:
          oneOf:
          - $ref: '#/components/schemas/CurveType'
            description: 'For `type=nonlinear`: a standard curve of one feature, in place of a formula.'
          - type: 'null'
        start:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Every parameter of a nonlinear formula, as `name:value`, or `name` to search for its start.
        bounds:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Limits on parameters, as `name:least:greatest`. An empty limit is none.
        intercept:
          type:
          - boolean
          - 'null'
          description: Default true.
        categorical:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Numeric columns to treat as levels.
        absorb:
          type:
          - array
          - 'null'
          items:
            type: string
          description: |-
            Columns whose levels get an effect each, but no row in `coefficients`. In a formula:
            `y ~ x | firm + year`.
        reference:
          type:
          - array
          - 'null'
          items:
            type: string
          description: 'Reference levels, as `column:level`. Default: the first level.'
        missing:
          oneOf:
          - $ref: '#/components/schemas/Missing'
            description: 'Default: drop incomplete rows, unless more than half would go.'
          - type: 'null'
        method:
          oneOf:
          - $ref: '#/components/schemas/Method'
            description: Default `least_squares` for a linear model and `newton` for the others.
          - type: 'null'
        quantile:
          type:
          - number
          - 'null'
          format: double
          description: 'For `method=quantile`: the share of rows to lie below the fit. Default 0.5.'
        variance_ratio:
          type:
          - number
          - 'null'
          format: double
          description: 'For Deming''s line: the variance of the errors in y over that of the errors in x.'
        max_iterations:
          type:
          - integer
          - 'null'
          format: int32
          description: Default 100; 500 for a curve; 1,000 for Firth's and Huber's fits; 10,000 for gradient ascent.
          minimum: 0
        tolerance:
          type:
          - number
          - 'null'
          format: double
          description: The distance from the maximum to stop at. Default 1e-10; 1e-7 for gradient ascent.
        learning_rate:
          type:
          - number
          - 'null'
          format: double
          description: 'The step of gradient ascent. Default: one that cannot diverge.'
        link:
          oneOf:
          - $ref: '#/components/schemas/Link'
            description: Default `logit` for a logistic model, and `log` for counts and amounts.
          - type: 'null'
        power:
          type:
          - number
          - 'null'
          format: double
          description: 'Tweedie''s variance power: between 1 and 2, or above 2. Default 1.5.'
        dispersion:
          oneOf:
          - $ref: '#/components/schemas/DispersionType'
            description: |-
              `estimate` makes a Poisson or logistic model a quasi-likelihood fit, and takes `sigma` or
              `error_covariance` as known only up to a scale. Default `fixed`.
          - type: 'null'
        exposure:
          type:
          - string
          - 'null'
          description: The time or size that each row's mean is in proportion to. Its log is an offset.
        trials:
          type:
          - string
          - 'null'
          description: 'For a logistic model: each row''s number of trials. The target then counts successes.'
        positive_class:
          type:
          - string
          - 'null'
          description: The label whose probability is modelled.
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: A row is positive when its probability is above this. Default 0.5.
        weights:
          type:
          - string
          - 'null'
          description: The column of R's weights, or an expression such as `1/x^2`.
        frequency:
          type:
          - string
          - 'null'
          description: The column that says how many times each row counts.
        sigma:
          type:
          - string
          - 'null'
          description: The column of known standard deviations of y, or an expression.
        sigma_x:
          type:
          - string
          - 'null'
          description: The column of known standard deviations of x, for York's line.
        offset:
          type:
          - string
          - 'null'
          description: A column or an expression that is added to the score with a coefficient of one.
        error_covariance:
          type:
          - array
          - 'null'
          items:
            type: array
            items:
              type: number
              format: double
          description: The known covariance of the errors in y, n × n, in a JSON request.
        covariance:
          oneOf:
          - $ref: '#/components/schemas/CovarianceType'
            description: The kind of standard errors. Default `classical`.
          - type: 'null'
        cluster:
          type:
          - string
          - 'null'
          description: The column within whose values errors may be correlated, or two with a comma between.
        lags:
          type:
          - integer
          - 'null'
          format: int32
          description: 'For `covariance=hac`: how many rows apart errors may be correlated. Default: by the rows.'
          minimum: 0
        time:
          type:
          - string
          - 'null'
          description: 'For `covariance=hac`: the column that orders the rows. Default: the order sent.'
        confidence:
          type:
          - number
          - 'null'
          format: double
          description: The level of intervals. Default 0.95.
        intervals:
          oneOf:
          - $ref: '#/components/schemas/Intervals'
            description: Where intervals and p-values come from. Default `wald`, but `profile` for separated terms.
          - type: 'null'
        penalty:
          oneOf:
          - $ref: '#/components/schemas/PenaltyType'
            description: 'Default: none.'
          - type: 'null'
        alpha:
          type:
          - number
          - 'null'
          format: double
          description: 'The penalty''s strength. Default: the best in cross-validation.'
        l1_ratio:
          type:
          - number
          - 'null'
          format: double
          description: The lasso's share of an elastic net. Default 0.5.
        standardize:
          type:
          - boolean
          - 'null'
          description: Penalise the coefficients of columns with unit variance. Default true.
        folds:
          type:
          - integer
          - 'null'
          format: int32
          description: Cross-validate with this many random folds.
          minimum: 0
        fold_column:
          type:
          - string
          - 'null'
          description: Cross-validate with one fold for each value of this column.
        seed:
          type:
          - integer
          - 'null'
          format: int32
          description: For the random folds. Default 0.
          minimum: 0
        strict:
          type:
          - boolean
          - 'null'
          description: Refuse with a 422 where the default is to fall back and warn.
    GroupCounts:
      type: object
      required:
      - fitted
      - failed
      properties:
        fitted:
          type: integer
          minimum: 0
        failed:
          type: integer
          minimum: 0
    GroupEntry:
      oneOf:
      - type: object
        required:
        - key
        - method
        - rows
        - coefficients
        - metrics
        - warnings
        properties:
          key:
            $ref: '#/components/schemas/GroupKey'
          method:
            $ref: '#/components/schemas/Method'
          rows:
            $ref: '#/components/schemas/RowCounts'
          alpha:
            type:
            - number
            - 'null'
            format: double
            description: The penalty's strength, as given or as this group's cross-validation chose it.
          coefficients:
            type: array
            items:
              $ref: '#/components/schemas/Coefficient'
          metrics:
            $ref: '#/components/schemas/Metrics'
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
      - type: object
        required:
        - key
        - error
        properties:
          key:
            $ref: '#/components/schemas/GroupKey'
          error:
            $ref: '#/components/schemas/GroupError'
    GroupError:
      type: object
      description: What a request with the group's rows alone would have been refused with.
      required:
      - code
      - detail
      properties:
        code:
          $ref: '#/components/schemas/Code'
        detail:
          type: string
    GroupEvaluation:
      type: object
      required:
      - key
      - metrics
      - rows
      properties:
        key:
          $ref: '#/components/schemas/GroupKey'
        metrics:
          $ref: '#/components/schemas/Metrics'
        rows:
          $ref: '#/components/schemas/RowCounts'
    GroupKey:
      type: object
      description: A group's value in each column of `by`.
      additionalProperties:
        $ref: '#/components/schemas/Label'
      propertyNames:
        type: string
    GroupPage:
      type: object
      required:
      - groups
      - next
      properties:
        groups:
          type: array
          items:
            $ref: '#/components/schemas/GroupEntry'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` for the next page; null on the last.
    GroupedSummary:
      allOf:
      - $ref: '#/components/schemas/Brief'
        description: Its `features` include the columns of `by`, and its `method` is that of most groups.
      - type: object
        required:
        - by
        - groups
        - data_digest
        - inputs
        - coefficient_spread
        - metric_spread
        - options
        - warnings
        properties:
          by:
            type: array
            items:
              type: string
          groups:
            $ref: '#/components/schemas/GroupCounts'
          data_digest:
            type: string
            description: Of the values that the fitted groups used, with their keys.
          inputs:
            type: array
            items:
              $ref: '#/components/schemas/InputSummary'
            description: Over all the groups. `levels` is left out where there are more than 1,000.
          classes:
            type:
            - array
            - 'null'
            items:
              $ref: '#/components/schemas/Label'
          positive_class:
            oneOf:
            - $ref: '#/components/schemas/Label'
            - type: 'null'
          threshold:
            type:
            - number
            - 'null'
            format: double
          coefficient_spread:
            type: array
            items:
              $ref: '#/components/schemas/Spread'
            description: Of each term's estimate.
          metric_spread:
            type: array
            items:
              $ref: '#/components/schemas/Spread'
          options:
            $ref: '#/components/schemas/FitOptions'
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
    Health:
      type: object
      required:
      - status
      - version
      properties:
        status:
          type: string
          example: ok
        version:
          type: string
    Histogram:
      type: object
      description: Counts of groups in bins of equal width. Far outliers lie beyond its ends.
      required:
      - from
      - to
      - counts
      properties:
        from:
          type: number
          format: double
        to:
          type: number
          format: double
        counts:
          type: array
          items:
            type: integer
            minimum: 0
    HypothesisTests:
      type: object
      required:
      - estimates
      - joint
      - warnings
      properties:
        estimates:
          type: array
          items:
            $ref: '#/components/schemas/Contrast'
        joint:
          $ref: '#/components/schemas/TestResult'
          description: The test that all the hypotheses hold.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
    InferenceAnswer:
      type: object
      required:
      - model_name
      - outputs
      properties:
        model_name:
          type: string
          description: The id of the model that answered, also when it was called by an alias.
        id:
          type:
          - string
          - 'null'
        parameters:
          oneOf:
          - type: object
            required:
            - warnings
            properties:
              warnings:
                type: string
                description: 'One warning a line, as `code: message`.'
          - type: 'null'
        outputs:
          type: array
          items:
            type: object
            required:
            - name
            - shape
            - datatype
            properties:
              name:
                type: string
                description: As in the answer of `predict`.
              shape:
                type: array
                items:
                  type: integer
                  minimum: 0
              datatype:
                $ref: '#/components/schemas/Datatype'
              parameters:
                oneOf:
                - type: object
                  required:
                  - binary_data_size
                  properties:
                    binary_data_size:
                      type: integer
                      minimum: 0
                - type: 'null'
              data:
                type:
                - array
                - 'null'
                items: {}
                description: By row. One that cannot be scored has `null`, or in binary form NaN or empty text.
    InferenceRequest:
      type: object
      required:
      - inputs
      properties:
        id:
          type:
          - string
          - 'null'
          description: Repeated in the answer.
        parameters:
          type:
          - object
          - 'null'
          description: The options of `predict`, and `binary_data_output`.
        inputs:
          type: array
          items:
            type: object
            required:
            - name
            - shape
            - datatype
            properties:
              name:
                type: string
              shape:
                type: array
                items:
                  type: integer
                  minimum: 0
              datatype:
                $ref: '#/components/schemas/Datatype'
              parameters:
                oneOf:
                - type: object
                  properties:
                    binary_data_size:
                      type:
                      - integer
                      - 'null'
                      description: 'For an input whose elements follow the JSON: how many bytes they take.'
                      minimum: 0
                    binary_data:
                      type:
                      - boolean
                      - 'null'
                      description: 'For an output: whether to send its elements after the JSON.'
                - type: 'null'
              data:
                type:
                - array
                - 'null'
                items: {}
                description: The elements by row, flat or nested. `null` is a missing cell.
          description: One `[rows, features]` matrix of any name, or one tensor for each column.
        outputs:
          type:
          - array
          - 'null'
          items:
            type: object
            required:
            - name
            properties:
              name:
                type: string
              parameters:
                oneOf:
                - type: object
                  properties:
                    binary_data_size:
                      type:
                      - integer
                      - 'null'
                      description: 'For an input whose elements follow the JSON: how many bytes they take.'
                      minimum: 0
                    binary_data:
                      type:
                      - boolean
                      - 'null'
                      description: 'For an output: whether to send its elements after the JSON.'
                - type: 'null'
          description: All of them by default.
    InputSummary:
      type: object
      description: A column that a prediction needs.
      required:
      - name
      - type
      properties:
        name:
          type: string
        type:
          $ref: '#/components/schemas/ColumnContent'
        zoned:
          type:
          - boolean
          - 'null'
          description: Present and true for times that must come with a zone, as in `2024-03-25T12:00Z`.
        levels:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Label'
          description: Of a categorical column, the reference level first. Absent if there are over 5,000.
        min:
          type:
          - number
          - 'null'
          format: double
          description: The least training value. A date is in days since 1970.
        max:
          type:
          - number
          - 'null'
          format: double
          description: The greatest.
        typical:
          type:
          - number
          - 'null'
          format: double
          description: Near the training median.
        fill:
          type:
          - number
          - 'null'
          format: double
          description: 'With `missing=impute`: the training median, which a missing cell gets.'
        typical_level:
          oneOf:
          - $ref: '#/components/schemas/Label'
            description: The commonest level in a sample of the training rows.
          - type: 'null'
        fill_level:
          oneOf:
          - $ref: '#/components/schemas/Label'
            description: 'With `missing=impute`: the level that a missing cell gets, if training had such cells.'
          - type: 'null'
    Inspection:
      type: object
      required:
      - rows
      - columns
      properties:
        rows:
          type: integer
          minimum: 0
        columns:
          type: array
          items:
            $ref: '#/components/schemas/ColumnSummary'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: What a fit would be told about the table's rows.
    Interval:
      type: string
      description: '`confidence` is for the mean response, `prediction` for one new row.'
      enum:
      - confidence
      - prediction
    Intervals:
      type: string
      enum:
      - wald
      - profile
    Label:
      oneOf:
      - type: boolean
      - type: number
        format: double
        description: Whole numbers are integers here, exact to 64 bits.
      - type: string
      description: A level or a class, in the type that it was sent with.
    Labels:
      type: object
      description: What the store knows a model by. Both are null while the store cannot be reached.
      required:
      - aliases
      - tags
      properties:
        aliases:
          type:
          - array
          - 'null'
          items:
            type: string
        tags:
          oneOf:
          - $ref: '#/components/schemas/Tags'
          - type: 'null'
    Link:
      type: string
      enum:
      - logit
      - probit
      - cauchit
      - cloglog
      - identity
      - log
      - inverse
    Live:
      type: object
      required:
      - live
      properties:
        live:
          type: boolean
    Method:
      type: string
      enum:
      - least_squares
      - perpendicular
      - least_absolute
      - quantile
      - huber
      - newton
      - firth
      - gradient_ascent
    Metrics:
      type: object
      description: Figures by name, in the order in which they are best read. One that is undefined is null.
    Missing:
      type: string
      enum:
      - drop
      - impute
    Model:
      allOf:
      - $ref: '#/components/schemas/Labels'
      - $ref: '#/components/schemas/Described'
      - type: object
        required:
        - id
        - created_at
        properties:
          id:
            type:
            - string
            - 'null'
            description: Null with `save=false`, as is `created_at`.
            example: 0198c5a2-7d3e-7b10-9f4e-3c1d2a6b8e55
          created_at:
            type:
            - string
            - 'null'
            format: date-time
      description: A fitted model. Only its `aliases` ever change, and it holds no training rows.
    ModelEntry:
      allOf:
      - $ref: '#/components/schemas/Entry'
      - type: object
        required:
        - id
        - created_at
        - aliases
        properties:
          id:
            type: string
          created_at:
            type: string
            format: date-time
          aliases:
            type: array
            items:
              type: string
      description: An entry whose record is damaged lacks the type, method, target, features and rows.
    ModelList:
      type: object
      required:
      - models
      - next
      properties:
        models:
          type: array
          items:
            $ref: '#/components/schemas/ModelEntry'
        next:
          type:
          - string
          - 'null'
          description: The `cursor` for the next page; null on the last.
    ModelMetadata:
      type: object
      required:
      - name
      - platform
      - inputs
      - outputs
      properties:
        name:
          type: string
          description: The model's id, also when it was asked for by an alias.
        platform:
          type: string
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
        outputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
    ModelType:
      type: string
      enum:
      - linear
      - logistic
      - multinomial
      - nonlinear
      - poisson
      - negative_binomial
      - gamma
      - tweedie
    NestedTest:
      allOf:
      - $ref: '#/components/schemas/TestResult'
      - type: object
        required:
        - model
        - against
        - test
        properties:
          model:
            type: string
            description: The ids of a model and of the one before it.
          against:
            type: string
          test:
            type: string
            description: '`F` or `likelihood_ratio`, or `wald` where the errors are robust.'
    OddsRatio:
      type: object
      description: Of a classifier. Null unless the link is the logit.
      properties:
        odds_ratio:
          type:
          - number
          - 'null'
          format: double
        odds_ratio_lower:
          type:
          - number
          - 'null'
          format: double
        odds_ratio_upper:
          type:
          - number
          - 'null'
          format: double
    OneOrEach:
      oneOf:
      - type: number
        format: double
      - type: array
        items:
          type: number
          format: double
      description: One number or, from a multinomial model, one for each of `classes`.
    OtherRoot:
      type: object
      description: The stationary perpendicular line that is not the minimum.
      properties:
        slope:
          type:
          - number
          - 'null'
          format: double
          description: Null when that line is vertical.
        intercept:
          type:
          - number
          - 'null'
          format: double
        r_squared:
          type:
          - number
          - 'null'
          format: double
    PathPoint:
      type: object
      required:
      - alpha
      properties:
        alpha:
          type: number
          format: double
        loss:
          type:
          - number
          - 'null'
          format: double
          description: 'The mean out-of-fold loss: half the squared error, or the negative log-likelihood.'
    PenaltyType:
      type: string
      enum:
      - ridge
      - lasso
      - elastic_net
    PredictOptions:
      type: object
      description: What to give for each row.
      properties:
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: 'Default: the model''s.'
        interval:
          oneOf:
          - $ref: '#/components/schemas/Interval'
            description: Adds `lower` and `upper`.
          - type: 'null'
        confidence:
          type:
          - number
          - 'null'
          format: double
          description: 'The level of the interval. Default: the model''s.'
        include:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/PredictionPart'
          description: The linear predictor, and the part of it that each term gives.
        keep:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Input columns to echo as they were sent, or `*` for all.
        weights:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' weights. Default: the one that the model was fitted with.'
        sigma:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' standard deviations. Default: the model''s.'
        offset:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' offsets. Default: the model''s.'
        exposure:
          type:
          - string
          - 'null'
          description: 'The column of the rows'' exposures. Default: the model''s.'
        strict:
          type:
          - boolean
          - 'null'
          description: Refuse with a 422 where the default is to fall back and warn.
    PredictionPart:
      type: string
      enum:
      - scores
      - contributions
    Problem:
      type: object
      description: Why a request was refused.
      required:
      - status
      - title
      - code
      - detail
      properties:
        status:
          type: integer
          format: int32
          minimum: 0
        title:
          type: string
        code:
          $ref: '#/components/schemas/Code'
        detail:
          type: string
          description: What is wrong and what to do about it.
        row:
          type:
          - integer
          - 'null'
          description: Counted from 1, without the header.
          minimum: 0
        column:
          type:
          - string
          - 'null'
      example:
        status: 422
        title: Unprocessable Entity
        code: invalid_value
        detail: Column "area" holds numbers, but row 3 is "twelve".
        row: 3
        column: area
    RateRatio:
      type: object
      description: 'Under the log link: what one unit of the term multiplies the mean by.'
      properties:
        rate_ratio:
          type:
          - number
          - 'null'
          format: double
        rate_ratio_lower:
          type:
          - number
          - 'null'
          format: double
        rate_ratio_upper:
          type:
          - number
          - 'null'
          format: double
    Ready:
      type: object
      required:
      - ready
      properties:
        name:
          type:
          - string
          - 'null'
        ready:
          type: boolean
    RocPoint:
      type: object
      required:
      - threshold
      properties:
        threshold:
          type: number
          format: double
        false_positive_rate:
          type:
          - number
          - 'null'
          format: double
        true_positive_rate:
          type:
          - number
          - 'null'
          format: double
    RowAnswer:
      type: object
      description: One result for each row sent, in order. A row that cannot be scored has `null` and a warning.
      required:
      - model
      - warnings
      properties:
        model:
          type: string
          description: The id of the model that answered, also when it was called by an alias.
        classes:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Label'
          description: A classifier's labels.
        positive_class:
          oneOf:
          - $ref: '#/components/schemas/Label'
            description: The label whose probability is given.
          - type: 'null'
        threshold:
          type:
          - number
          - 'null'
          format: double
          description: A row is positive when its probability is above this.
        predictions:
          type:
          - array
          - 'null'
          items:
            oneOf:
            - $ref: '#/components/schemas/Label'
            - type: 'null'
          description: 'From `predict`: numbers, or a classifier''s labels.'
        probabilities:
          type:
          - array
          - 'null'
          items:
            oneOf:
            - $ref: '#/components/schemas/OneOrEach'
            - type: 'null'
          description: From a classifier's `predict`.
        lower:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
          description: With `interval`, and from `invert`.
        upper:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
          description: With `interval`, and from `invert`.
        scores:
          type:
          - array
          - 'null'
          items:
            oneOf:
            - $ref: '#/components/schemas/OneOrEach'
            - type: 'null'
          description: 'With `include=scores`: the linear predictor.'
        contributions:
          type:
          - array
          - 'null'
          items:
            oneOf:
            - $ref: '#/components/schemas/ByTerm'
            - type: 'null'
          description: 'With `include=contributions`: each term''s share of the score.'
        residuals:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
          description: From `diagnose`.
        leverage:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
          description: From `diagnose`.
        cooks_distance:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
          description: From `diagnose`.
        x:
          type:
          - array
          - 'null'
          items:
            type:
            - number
            - 'null'
            format: double
          description: 'From `invert`: the feature''s value at which the model predicts each `y`.'
        kept:
          type:
          - object
          - 'null'
          description: 'With `keep`: those input columns by name, as they were sent.'
          additionalProperties:
            type: array
            items:
              oneOf:
              - $ref: '#/components/schemas/Label'
              - type: 'null'
          propertyNames:
            type: string
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
      additionalProperties: false
      examples:
      - model: 0198c5a2-7d3e-7b10-9f4e-3c1d2a6b8e55
        classes:
        - no
        - yes
        positive_class: yes
        threshold: 0.5
        predictions:
        - yes
        - no
        probabilities:
        - 0.81
        - 0.07
        warnings: []
    RowCounts:
      type: object
      required:
      - received
      - used
      properties:
        received:
          type: integer
          minimum: 0
        used:
          type: integer
          minimum: 0
    ServerMetadata:
      type: object
      required:
      - name
      - version
      - extensions
      properties:
        name:
          type: string
        version:
          type: string
        extensions:
          type: array
          items:
            type: string
    Spread:
      type: object
      description: How one figure varies between the groups. Quartiles are those of R's `quantile`.
      required:
      - name
      - groups
      - min
      - lower_quartile
      - median
      - upper_quartile
      - max
      - histogram
      properties:
        class:
          type:
          - string
          - 'null'
          description: Of a multinomial model's term.
        name:
          type: string
        groups:
          type: integer
          description: How many groups have the figure.
          minimum: 0
        min:
          type: number
          format: double
        lower_quartile:
          type: number
          format: double
        median:
          type: number
          format: double
        upper_quartile:
          type: number
          format: double
        max:
          type: number
          format: double
        histogram:
          $ref: '#/components/schemas/Histogram'
    Standing:
      type: object
      required:
      - model
      - metrics
      properties:
        model:
          type: string
          description: Its id.
        metrics:
          $ref: '#/components/schemas/Metrics'
        differences:
          type:
          - object
          - 'null'
          description: 'By metric: this model''s less the first''s.'
          additionalProperties:
            $ref: '#/components/schemas/WaldEstimate'
          propertyNames:
            type: string
    Summary:
      allOf:
      - $ref: '#/components/schemas/Brief'
      - type: object
        required:
        - inputs
        - equation
        - coefficients
        - term_tests
        - metrics
        - converged
        - iterations
        - options
        - reading
        - warnings
        properties:
          data_digest:
            type:
            - string
            - 'null'
            description: Of the values that the fit used. Null for a model that version 0.1.0 fitted.
          inputs:
            type: array
            items:
              $ref: '#/components/schemas/InputSummary'
          classes:
            type:
            - array
            - 'null'
            items:
              $ref: '#/components/schemas/Label'
          positive_class:
            oneOf:
            - $ref: '#/components/schemas/Label'
            - type: 'null'
          threshold:
            type:
            - number
            - 'null'
            format: double
          alpha:
            type:
            - number
            - 'null'
            format: double
            description: The penalty's strength, as given or as cross-validation chose it.
          equation:
            type: string
            description: Rounded, for reading. Compute with the coefficients.
          coefficients:
            type: array
            items:
              $ref: '#/components/schemas/Coefficient'
          term_tests:
            type: array
            items:
              $ref: '#/components/schemas/WaldTest'
          absorbed:
            type: array
            items:
              $ref: '#/components/schemas/AbsorbedColumn'
          boundary:
            oneOf:
            - $ref: '#/components/schemas/Boundary'
            - type: 'null'
          other_root:
            oneOf:
            - $ref: '#/components/schemas/OtherRoot'
            - type: 'null'
          metrics:
            $ref: '#/components/schemas/Metrics'
          cross_validation:
            oneOf:
            - $ref: '#/components/schemas/CrossValidation'
            - type: 'null'
          covariance_matrix:
            type:
            - array
            - 'null'
            items:
              type: array
              items:
                type:
                - number
                - 'null'
                format: double
            description: On request, in the order of `coefficients`. Null for a method without standard errors.
          converged:
            type: boolean
          iterations:
            type: integer
            minimum: 0
          options:
            $ref: '#/components/schemas/FitOptions'
          reading:
            $ref: '#/components/schemas/CellRules'
            description: The reading options that it applies to new rows too.
          warnings:
            type: array
            items:
              $ref: '#/components/schemas/Warning'
    Tags:
      type: object
      description: 'Names with their values, such as `{"git": "3f2a"}`.'
      additionalProperties:
        type: string
      propertyNames:
        type: string
    TensorMetadata:
      type: object
      required:
      - name
      - datatype
      - shape
      properties:
        name:
          type: string
        datatype:
          $ref: '#/components/schemas/Datatype'
        shape:
          type: array
          items:
            type: integer
            format: int64
          description: −1 stands for any number of rows.
    TestOptions:
      type: object
      required:
      - hypotheses
      properties:
        hypotheses:
          type: array
          items:
            type: string
          description: |-
            Linear equations in the coefficients, which are named as in `coefficients`. A multinomial
            model's are `class:term`.
        confidence:
          type:
          - number
          - 'null'
          format: double
          description: The level of intervals. By default, the model's.
    TestResult:
      type: object
      description: A test of several restrictions at once.
      required:
      - df
      - distribution
      properties:
        statistic:
          type:
          - number
          - 'null'
          format: double
        df:
          type: integer
          description: The number of independent restrictions.
          minimum: 0
        df_residual:
          type:
          - number
          - 'null'
          format: double
          description: Of an F statistic's denominator.
        distribution:
          type: string
          description: '`f` where single coefficients are tested on t, else `chi_squared`.'
        p_value:
          type:
          - number
          - 'null'
          format: double
    ViewOptions:
      type: object
      description: What to show of a model.
      properties:
        include:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ViewPart'
          description: Parts that are left out by default.
    ViewPart:
      type: string
      enum:
      - covariance_matrix
    WaldEstimate:
      type: object
      description: What is undefined is null.
      properties:
        estimate:
          type:
          - number
          - 'null'
          format: double
        std_error:
          type:
          - number
          - 'null'
          format: double
        statistic:
          type:
          - number
          - 'null'
          format: double
          description: t or z.
        p_value:
          type:
          - number
          - 'null'
          format: double
        lower:
          type:
          - number
          - 'null'
          format: double
        upper:
          type:
          - number
          - 'null'
          format: double
    WaldTest:
      type: object
      description: The test that all of a term's coefficients are zero.
      required:
      - term
      - df
      - distribution
      properties:
        term:
          type: string
        df:
          type: integer
          description: The number of coefficients.
          minimum: 0
        distribution:
          type: string
          description: '`f` where single coefficients are tested on t, else `chi_squared`.'
        statistic:
          type:
          - number
          - 'null'
          format: double
        p_value:
          type:
          - number
          - 'null'
          format: double
    Warning:
      type: object
      description: Something that the caller should know about an answer.
      required:
      - code
      - message
      - columns
      properties:
        code:
          $ref: '#/components/schemas/Code'
        message:
          type: string
        columns:
          type: array
          items:
            type: string
        rows:
          type:
          - array
          - 'null'
          items:
            type: integer
            minimum: 0
          description: The first hundred rows that it concerns, counted from 1.
        count:
          type:
          - integer
          - 'null'
          description: How many rows it concerns.
          minimum: 0
    Cell:
      type:
      - number
      - string
      - boolean
      - 'null'
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: The server's --api-key, if it has one, or for predictions its --predict-key
  responses:
    Malformed:
      description: The body cannot be parsed
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unauthorized:
      description: The key is absent or wrong
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Forbidden:
      description: This key, origin or host may not use the route
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    NotFound:
      description: There is no such model or alias
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    TimedOut:
      description: The body was too slow, or the job passed its deadline
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Conflict:
      description: The alias exists, or an alias points to the model
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Moved:
      description: The alias is not where `If-Match` or `If-None-Match` asks
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    TooLarge:
      description: The request passes a limit, which `detail` names
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unsupported:
      description: The body's media type or encoding is not understood
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unusable:
      description: The options or the table cannot be used
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Damaged:
      description: The stored model is damaged
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    Unavailable:
      description: Overloaded, stopping, or without its store; see `Retry-After`
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
    StoreFull:
      description: The store is full
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/Problem'
  parameters:
    delimiter:
      name: delimiter
      in: query
      description: The character between the cells of a CSV file, or `tab`, `comma`, `semicolon`, `pipe` or `space`.
      required: false
      schema:
        type: string
    decimal:
      name: decimal
      in: query
      description: 'The decimal mark of numbers written as text: `.` or `,`.'
      required: false
      schema:
        type: string
    header:
      name: header
      in: query
      description: With `false` the first row is data, and the columns are `x1`, `x2` and so on.
      required: false
      schema:
        type: boolean
    header_row:
      name: header_row
      in: query
      description: The header's line in a CSV file or row in a sheet, from 1, for when it is not found.
      required: false
      schema:
        type: integer
        format: int32
        minimum: 1
    skip_rows:
      name: skip_rows
      in: query
      description: Rows of data to leave out, counted from 1. Negative numbers count from the end.
      required: false
      schema:
        type: array
        items:
          type: integer
          format: int32
      explode: false
    sheet:
      name: sheet
      in: query
      description: The sheet of a workbook, by name or counted from 1.
      required: false
      schema:
        type: string
    na_values:
      name: na_values
      in: query
      description: Replaces the default spellings of a missing cell. Numbers match by value.
      required: false
      schema:
        type: array
        items:
          type: string
      explode: false
    date_format:
      name: date_format
      in: query
      description: How dates are written, such as `%d/%m/%Y`.
      required: false
      schema:
        type: string
    case_sensitive:
      name: case_sensitive
      in: query
      description: Whether levels that differ only in letter case are different levels.
      required: false
      schema:
        type: boolean
tags:
- name: models
  description: Fit, keep and move models
- name: predictions
  description: Apply a model to new rows
- name: questions
  description: Effects, hypotheses and comparisons
- name: reports
  description: Plots, and a page about a model
- name: tables
  description: See how a table is read
- name: aliases
  description: Names that move from model to model
- name: inference protocol
  description: For KServe and Triton clients
- name: operations
  description: Probes and metrics
