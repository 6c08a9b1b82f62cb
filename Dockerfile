FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# The image holds what the npm package holds, with the locked dependencies.
RUN mkdir /packed \
  && npm pack --pack-destination /packed \
  && tar -xzf /packed/*.tgz -C /packed \
  && cp package-lock.json /packed/package/ \
  && npm ci --prefix /packed/package --omit=dev --ignore-scripts

FROM node:24-slim
COPY --from=build /packed/package /app
RUN ln -s /app/bin/postbode.js /usr/local/bin/postbode
WORKDIR /app
USER node
ENV HOST=0.0.0.0
EXPOSE 3000
ENTRYPOINT ["postbode"]
CMD ["start"]
