openapi: 3.1.0
info:
  title: Crampon tag service
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    The routes of `crampon tags serve`, which follow the Apache Polaris tag API. Each is also served below
    `/api/catalog`. Members of a body that are not listed here are ignored, and no value is converted to another JSON
    type. A body has at most 1 MiB. A query parameter may be given only once.
servers:
  - url: http://127.0.0.1:8181
security:
  - bearer: []

paths:
  /v1/config:
    get:
      operationId: getConfig
      summary: The prefix of the token's catalog, and the endpoints that are served
      parameters:
        - {name: warehouse, in: query, schema: {type: string}, description: A catalog; by default the token's.}
      responses:
        "200":
          description: The configuration.
          content: {application/json: {schema: {$ref: "#/components/schemas/Config"}}}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoCatalog"}
        "5XX": {$ref: "#/components/responses/Trouble"}

  /polaris/v1/{prefix}/tags:
    parameters:
      - $ref: "#/components/parameters/prefix"
    get:
      operationId: listTags
      summary: List the tags, oldest first
      description: Needs TAG_LIST.
      parameters:
        - $ref: "#/components/parameters/pagination"
        - $ref: "#/components/parameters/pageToken"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: A page, or everything.
          content:
            application/json:
              schema:
                type: object
                required: [identifiers, next-page-token]
                properties:
                  identifiers: {type: array, items: {$ref: "#/components/schemas/Identifier"}}
                  next-page-token: {$ref: "#/components/schemas/NextPageToken"}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoCatalog"}
        "5XX": {$ref: "#/components/responses/Trouble"}
    post:
      operationId: createTag
      summary: Define a tag
      description: Needs TAG_CREATE.
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, values]
              properties:
                name: {$ref: "#/components/schemas/Name"}
                description: {$ref: "#/components/schemas/Description"}
                values: {$ref: "#/components/schemas/Values"}
                target-types:
                  $ref: "#/components/schemas/TargetTypes"
                  description: Can never be changed. Left out, it is stored as all five; null is refused.
      responses:
        "200": {$ref: "#/components/responses/Tag"}
        "400": {$ref: "#/components/responses/BadBody"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoCatalog"}
        "409": {$ref: "#/components/responses/Conflict"}
        "5XX": {$ref: "#/components/responses/Trouble"}

  /polaris/v1/{prefix}/tags/rename:
    parameters:
      - $ref: "#/components/parameters/prefix"
    post:
      operationId: renameTag
      summary: Give a tag another name
      description: Its id and its assignments stay, and its version changes. Needs both TAG_DROP and TAG_CREATE.
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [source, destination, current-tag-version]
              properties:
                source: {$ref: "#/components/schemas/Name"}
                destination: {$ref: "#/components/schemas/Name"}
                current-tag-version: {$ref: "#/components/schemas/Version"}
      responses:
        "204": {description: Renamed.}
        "400": {$ref: "#/components/responses/BadBody"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTag"}
        "409": {$ref: "#/components/responses/Conflict"}
        "5XX": {$ref: "#/components/responses/Trouble"}

  /polaris/v1/{prefix}/tags/{tag-name}:
    parameters:
      - $ref: "#/components/parameters/prefix"
      - $ref: "#/components/parameters/tagName"
    get:
      operationId: loadTag
      summary: Read a tag's definition
      description: Needs TAG_READ.
      responses:
        "200": {$ref: "#/components/responses/Tag"}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTag"}
        "5XX": {$ref: "#/components/responses/Trouble"}
    put:
      operationId: updateTag
      summary: Replace a tag's description and values
      description: |
        The version is checked even if nothing would change, and then stays as it is. Assignments keep a value that is
        taken out. A body with `name` or `target-types` is refused. Needs TAG_WRITE.
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [description, values, current-tag-version]
              properties:
                description: {$ref: "#/components/schemas/Description"}
                values: {$ref: "#/components/schemas/Values"}
                current-tag-version: {$ref: "#/components/schemas/Version"}
                name: false
                target-types: false
      responses:
        "200": {$ref: "#/components/responses/Tag"}
        "400": {$ref: "#/components/responses/BadBody"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTag"}
        "409": {$ref: "#/components/responses/Conflict"}
        "5XX": {$ref: "#/components/responses/Trouble"}
    delete:
      operationId: dropTag
      summary: Drop a tag
      description: Needs TAG_DROP, and with `detach-all` TAG_DETACH too, whether or not there is anything to detach.
      parameters:
        - name: detach-all
          in: query
          schema: {type: boolean, default: false}
          description: Remove its assignments in the same step. Otherwise an assigned tag is TagInUse.
      responses:
        "204": {description: Dropped.}
        "400":
          description: The query is wrong, or the tag is assigned.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
                properties: {error: {properties: {type: {enum: [BadRequest, InvalidIdempotencyKey, TagInUse]}}}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTag"}
        "5XX": {$ref: "#/components/responses/Trouble"}

  /polaris/v1/{prefix}/tags/{tag-name}/assignments:
    parameters:
      - $ref: "#/components/parameters/prefix"
      - $ref: "#/components/parameters/tagName"
    get:
      operationId: listTagTargets
      summary: List the targets that have this tag themselves
      description: |
        Dropped targets are left out, so a page can be short or empty though more follow. Needs TAG_READ, and the
        privilege to read each target on the page.
      parameters:
        - {name: value, in: query, schema: {type: string}, description: Only the assignments of this value.}
        - $ref: "#/components/parameters/pagination"
        - $ref: "#/components/parameters/pageToken"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: A page, or everything.
          content:
            application/json:
              schema:
                type: object
                required: [objects, next-page-token]
                properties:
                  objects:
                    type: array
                    items:
                      type: object
                      required: [target, values, apply-method]
                      properties:
                        target: {$ref: "#/components/schemas/Target"}
                        values: {$ref: "#/components/schemas/OneValue"}
                        apply-method: {const: DIRECT}
                  next-page-token: {$ref: "#/components/schemas/NextPageToken"}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTag"}
        "5XX": {$ref: "#/components/responses/Trouble"}
    put:
      operationId: assignTag
      summary: Give a target one of the tag's values, in place of any that it has
      description: Needs TAG_ATTACH.
      parameters: &target
        - $ref: "#/components/parameters/targetType"
        - $ref: "#/components/parameters/namespace"
        - $ref: "#/components/parameters/targetName"
        - $ref: "#/components/parameters/column"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [values]
              properties:
                values: {$ref: "#/components/schemas/OneValue"}
      responses:
        "204": {description: Assigned.}
        "400": {$ref: "#/components/responses/BadBody"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTarget"}
        "5XX": {$ref: "#/components/responses/Trouble"}
    delete:
      operationId: unassignTag
      summary: Take the tag off a target
      description: Needs TAG_DETACH.
      parameters: *target
      responses:
        "204": {description: Taken off.}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTarget"}
        "5XX": {$ref: "#/components/responses/Trouble"}

  /polaris/v1/{prefix}/object-tags:
    parameters:
      - $ref: "#/components/parameters/prefix"
    get:
      operationId: getObjectTags
      summary: List the tags on a target
      description: |
        Needs CATALOG_READ_PROPERTIES, NAMESPACE_READ_PROPERTIES, or for a table or a column TABLE_READ_PROPERTIES.
      parameters:
        - $ref: "#/components/parameters/targetType"
        - $ref: "#/components/parameters/namespace"
        - $ref: "#/components/parameters/targetName"
        - $ref: "#/components/parameters/column"
        - name: view
          in: query
          schema: {enum: [direct, effective], default: direct}
          description: With `effective`, also the tags of what the target is in. For each tag the nearest counts.
        - $ref: "#/components/parameters/pagination"
        - $ref: "#/components/parameters/pageToken"
        - $ref: "#/components/parameters/pageSize"
      responses:
        "200":
          description: A page, or everything.
          content:
            application/json:
              schema:
                type: object
                required: [object-tags, next-page-token]
                properties:
                  object-tags:
                    type: array
                    items:
                      type: object
                      required: [tag, values, apply-method, assigned-at]
                      properties:
                        tag: {$ref: "#/components/schemas/Identifier"}
                        values: {$ref: "#/components/schemas/OneValue"}
                        apply-method: {enum: [DIRECT, INHERITED]}
                        assigned-at: {$ref: "#/components/schemas/Target"}
                  next-page-token: {$ref: "#/components/schemas/NextPageToken"}
        "400": {$ref: "#/components/responses/BadQuery"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NoTarget"}
        "5XX": {$ref: "#/components/responses/Trouble"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: From `crampon tags token`. It is valid in one catalog.}

  parameters:
    prefix: {name: prefix, in: path, required: true, schema: {type: string}, description: A catalog's name.}
    tagName: {name: tag-name, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      schema: {type: string, format: uuid}
      description: |
        For 30 minutes, and while the tag exists, the same request with the same key changes nothing again. It is
        answered as a success, with the tag as it is by then.
    pagination:
      name: pagination
      in: query
      schema: {type: boolean, default: true}
      description: False asks for everything at once, which is refused if it is too much. It excludes the next two.
    pageToken:
      name: pageToken
      in: query
      schema: {type: string}
      description: The `next-page-token` of the same listing. Absent or empty, the first page is meant.
    pageSize:
      name: pageSize
      in: query
      schema: {type: integer}
      description: At least 1. The server may give fewer.
    targetType: {name: target-type, in: query, required: true, schema: {$ref: "#/components/schemas/TargetType"}}
    namespace:
      name: namespace
      in: query
      schema: {type: string}
      description: Its levels, joined by `%1F`. Absent for the catalog, and for a table at the top of the warehouse.
    targetName: {name: target-name, in: query, schema: {type: string}, description: The table or the view.}
    column: {name: column, in: query, schema: {type: string}, description: A top-level column.}

  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9_-]+$", maxLength: 256}
    Id: {type: string, description: Stays through updates and renames. No other tag ever has it.}
    Version: {type: string, description: Opaque. It stands for one revision of one tag.}
    Description: {type: [string, "null"], description: The empty string is stored as null.}
    Values:
      type: array
      minItems: 1
      uniqueItems: true
      items: {type: string, minLength: 1, description: At most 2000 bytes of UTF-8.}
    OneValue: {$ref: "#/components/schemas/Values", maxItems: 1}
    TargetType: {enum: [CATALOG, NAMESPACE, TABLE, VIEW, COLUMN]}
    TargetTypes: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/components/schemas/TargetType"}}
    NextPageToken: {type: [string, "null"], minLength: 1, description: Null on the last page.}
    Identifier:
      type: object
      required: [id, name]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
    Tag:
      type: object
      required: [id, name, description, values, target-types, version]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
        description: {$ref: "#/components/schemas/Description"}
        values: {$ref: "#/components/schemas/Values"}
        target-types: {$ref: "#/components/schemas/TargetTypes"}
        version: {$ref: "#/components/schemas/Version"}
    Target:
      type: object
      required: [type, path, column]
      properties:
        type: {$ref: "#/components/schemas/TargetType"}
        path: {type: array, items: {type: string}, description: The namespace's levels and then the table's name.}
        column: {type: array, items: {type: string}, maxItems: 1}
    Config:
      type: object
      required: [defaults, overrides, endpoints, idempotency-key-lifetime]
      properties:
        defaults: {type: object}
        overrides: {type: object, required: [prefix], properties: {prefix: {type: string}}}
        endpoints: {type: array, items: {type: string}}
        idempotency-key-lifetime: {type: string, format: duration}
    Error:
      description: A path that is no route is a 404 NoSuchRoute, and a wrong method a 405 MethodNotAllowed.
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [message, type, code]
          properties:
            message: {type: string, minLength: 1}
            type: {type: string}
            code: {type: integer, description: The HTTP status.}

  responses:
    Tag:
      description: The tag.
      content: {application/json: {schema: {$ref: "#/components/schemas/Tag"}}}
    BadQuery:
      description: A parameter is wrong, or the whole result would be too large.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {type: {enum: [BadRequest, InvalidIdempotencyKey]}}}}
    BadBody:
      description: ValidationError if the body has the wrong shape, and BadRequest if it breaks a rule about tags.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties:
              error: {properties: {type: {enum: [BadRequest, ValidationError, InvalidJson, InvalidIdempotencyKey]}}}
    Unauthorized:
      description: The token is missing, unknown or revoked.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {properties: {type: {const: Unauthorized}}}}}
    Forbidden:
      description: The token lacks a privilege, or is for another catalog.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {properties: {type: {const: Forbidden}}}}}
    NoCatalog:
      description: The server has no such catalog.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error", properties: {error: {properties: {type: {const: NoSuchCatalog}}}}}
    NoTag:
      description: The catalog or the tag is missing.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {type: {enum: [NoSuchCatalog, NoSuchTag]}}}}
    NoTarget:
      description: The catalog, the tag, the target or the assignment is missing.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {type: {enum: [NoSuchCatalog, NoSuchTag, NoSuchTarget, NoSuchAssignment]}}}}
    Conflict:
      description: The name is taken, or the version is not the tag's current one.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {type: {enum: [AlreadyExists, TagVersionMismatch]}}}}
    Trouble:
      description: Nothing was changed. A 503 may pass, as when the store is busy or a table cannot be read.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Error"
            properties: {error: {properties: {type: {enum: [InternalServerError, ServiceUnavailable]}}}}
