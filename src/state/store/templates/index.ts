import apiService from './api-service.yaml?raw';
import cliTool from './cli-tool.yaml?raw';
import dataPipeline from './data-pipeline.yaml?raw';
import refactor from './refactor.yaml?raw';
import securityAudit from './security-audit.yaml?raw';
import webApp from './web-app.yaml?raw';

/** Plan files. They fit any language, so a check asks only for a file that its own task names. */
export const BUILT_IN_TEMPLATES = {
  'web-app': webApp,
  'cli-tool': cliTool,
  'data-pipeline': dataPipeline,
  'api-service': apiService,
  refactor,
  'security-audit': securityAudit,
};
