# Kvarn on KubeRay 1.6 or newer, with your own Postgres and Kafka. docs/cluster.md has the images and the two secrets.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kvarn
data:
  KVARN_KAFKA_BOOTSTRAP: kafka:9092
  KVARN_RAY_ADDRESS: kvarn-head-svc:6379
  KVARN_HTTP_PORT: "8400"
  # With 0.0.0.0 a Service can reach it, and its callers need a token.
  KVARN_HTTP_HOST: 127.0.0.1
  # With a name here, Kvarn starts vLLM for that model on the GPU group.
  KVARN_LLM_MODEL: ""
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: kvarn
spec:
  rayVersion: 2.61.0
  authOptions:
    mode: token
    secretName: kvarn-ray
  enableInTreeAutoscaling: true
  autoscalerOptions:
    idleTimeoutSeconds: 300
  headGroupSpec:
    # A node that is not told how many TPUs it has asks a cloud's metadata service.
    rayStartParams:
      num-cpus: "0"
      resources: &no-tpus '"{\"TPU\": 0}"'
    template:
      spec:
        containers:
          - name: ray
            image: kvarn:cpu
            # Ray jobs run here, and take Kvarn's settings from this environment.
            envFrom:
              - configMapRef: {name: kvarn}
              - secretRef: {name: kvarn}
            ports:
              - {name: gcs-server, containerPort: 6379}
              - {name: dashboard, containerPort: 8265}
            resources:
              limits: {cpu: "2", memory: 4Gi}
  workerGroupSpecs:
    - groupName: cpu
      replicas: 1
      minReplicas: 1
      maxReplicas: 8
      rayStartParams:
        resources: *no-tpus
      template:
        spec:
          containers:
            - name: ray
              image: kvarn:cpu
              resources:
                limits: {cpu: "4", memory: 6Gi}
    - groupName: gpu
      replicas: 0
      minReplicas: 0
      maxReplicas: 4
      rayStartParams:
        resources: *no-tpus
      template:
        spec:
          tolerations:
            - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
          containers:
            - name: ray
              image: kvarn:gpu
              env:
                - name: HF_TOKEN
                  valueFrom:
                    secretKeyRef: {name: kvarn, key: HF_TOKEN, optional: true}
              resources:
                limits: {cpu: "4", memory: 24Gi, nvidia.com/gpu: "1"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kvarn
spec:
  replicas: 1
  strategy:
    type: Recreate  # two drivers would compete for the same processors
  selector:
    matchLabels: {app: kvarn}
  template:
    metadata:
      labels: {app: kvarn}
    spec:
      enableServiceLinks: false  # they would add KVARN_ variables
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: shared-memory, emptyDir: {medium: Memory}}
      initContainers:
        - name: prepare
          image: kvarn:cpu
          command: [kvarn, serve, prepare]
          envFrom: &settings
            - configMapRef: {name: kvarn}
            - secretRef: {name: kvarn}
          volumeMounts:
            - &cache {name: cache, mountPath: /cache}
      containers:
        # It listens on the pod's loopback, which `kubectl port-forward` reaches with no token.
        - name: http
          image: kvarn:cpu
          command: [kvarn, serve, http]
          envFrom: *settings
          volumeMounts: [*cache]
          readinessProbe:
            exec: {command: [python, -m, ops.stack.readiness, http]}
            timeoutSeconds: 10
        - name: intake
          image: kvarn:cpu
          command: [kvarn, serve, intake]
          envFrom: *settings
          readinessProbe:
            exec: {command: [python, -m, ops.stack.readiness, intake]}
            timeoutSeconds: 10
        - name: collector
          image: kvarn:cpu
          command: [kvarn, serve, collector]
          envFrom: *settings
          readinessProbe:
            exec: {command: [python, -m, ops.stack.readiness, collector]}
            timeoutSeconds: 10
        - name: monitor
          image: kvarn:cpu
          command: [kvarn, serve, monitor]
          envFrom: *settings
          readinessProbe:
            exec: {command: [python, -m, ops.stack.readiness, monitor]}
            timeoutSeconds: 10
        # A Ray driver needs a node beside it, so this container joins the cluster as one with no processors.
        - name: workers
          image: kvarn:cpu
          command:
            - sh
            - -c
            - >-
              ray start --address="$KVARN_RAY_ADDRESS" --num-cpus=0 --num-gpus=0 --object-store-memory=104857600
              --resources='{"TPU": 0}' && exec kvarn serve workers
          envFrom: *settings
          env:
            - {name: RAY_AUTH_MODE, value: token}
            - name: RAY_AUTH_TOKEN
              valueFrom:
                secretKeyRef: {name: kvarn-ray, key: auth_token}
          volumeMounts:
            - *cache
            - {name: shared-memory, mountPath: /dev/shm}
          readinessProbe:
            exec: {command: [python, -m, ops.stack.readiness, workers]}
            timeoutSeconds: 10
