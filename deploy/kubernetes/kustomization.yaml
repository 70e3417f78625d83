# Two relays, and the job that installs or upgrades the schema. See docs/containers.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [migration.yaml, deployment.yaml, service.yaml]
# The map's name ends in a hash of the file, so a change rolls the relays.
configMapGenerator:
  - name: afterword-relay
    files: [relay.yaml]
# Add newName with the registry that you pushed the image to.
images:
  - name: afterword
    newTag: 0.2.0
