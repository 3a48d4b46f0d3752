apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, required: [b], properties: {a: {type: string, enum: [a]}, b: {type: string}}}
          bare: {type: object}
          kept: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {in: {type: object, properties: {a: {type: string}}}}}
          anything: {x-kubernetes-preserve-unknown-fields: true}
          free: {type: object, additionalProperties: true}
          texts: {type: object, maxProperties: 1, additionalProperties: {type: string}}
          int: {type: integer, format: int32, minimum: 1}
          ratio: {type: number, maximum: 1, exclusiveMaximum: true}
          size: {type: string, enum: [small, large]}
          level: {type: integer, enum: [1, 2]}
          word: {type: string, pattern: "^[a-zé]+$", maxLength: 2}
          bytes: {type: string, format: byte}
          port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: "^[a-z]+$"}
          set: {type: array, minItems: 1, x-kubernetes-list-type: set, items: {type: string}}
          keyed:
            type: array
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [a, b]
            items: {type: object, required: [a], properties: {a: {type: string}, b: {type: integer, default: 1}}}
          needs: {type: object, required: [a, b], properties: {a: {type: string, nullable: true}, b: {type: string, default: x}}}
          one: {type: object, oneOf: [{required: [a]}, {required: [b]}], properties: {a: {type: string}, b: {type: string}}}
          some: {type: object, anyOf: [{required: [a]}, {required: [b]}], properties: {a: {type: string, default: x}, b: {type: string}}}
          either:
            type: object
            properties: {a: {type: string}, b: {type: string}}
            oneOf: [{required: [a], not: {required: [b]}}, {required: [a, b]}]
          object: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  - {name: v0, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
