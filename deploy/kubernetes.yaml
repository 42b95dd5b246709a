# Two replicas on a PostgreSQL that you provide. Push the image, name it below, then:
#   kubectl create secret generic regressd \
#     --from-literal=REGRESSD_API_KEY="$(openssl rand -hex 24)" \
#     --from-literal=REGRESSD_STORE='postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full'
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: regressd
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      app: regressd
  template:
    metadata:
      labels:
        app: regressd
    spec:
      # Longer than the drain's delay and timeout together.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: regressd
          image: regressd:0.1.0
          args: [--log-format=json, --drain-delay=5]
          envFrom:
            - secretRef:
                name: regressd
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
            # The memory budget follows this limit.
            limits:
              memory: 2Gi
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            initialDelaySeconds: 10
            timeoutSeconds: 5
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
---
apiVersion: v1
kind: Service
metadata:
  name: regressd
spec:
  selector:
    app: regressd
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: regressd
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: regressd
