export { handleAuthRequest as GET, handleAuthRequest as POST } from '@/app/_server/auth';
